package sqlstore_test

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"log"

	_ "modernc.org/sqlite"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/sqlstore"
)

func Example() {
	ctx := context.Background()
	db, err := sql.Open("sqlite", ":memory:") // the app's own database
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // or each connection would have its own :memory:

	store, err := sqlstore.MigrateAndOpen(ctx, db, sqlstore.SQLite)
	if err != nil {
		log.Fatal(err)
	}

	// An app gives the store to its assistant, which makes calls like this one.
	thread, err := store.CreateThread(ctx, conversation.Owner{User: "42"})
	fmt.Println(thread.Current, err)
	// Output: true <nil>
}

func ExampleMigrations() {
	fmt.Println(fs.Glob(sqlstore.Migrations(sqlstore.PostgreSQL), "*.sql"))
	// Output: [0001_pageact.up.sql] <nil>
}
