package demo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/cenkalti/backoff/v5"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/pageact/pageact/sqlstore"
)

// A DB holds an app's own tables and its assistant's store. Both dialects take
// $1 placeholders, RETURNING and ON CONFLICT.
type DB struct {
	*sql.DB
	Store *sqlstore.Store
}

const (
	// With _txlock, a transaction waits for the write lock when it begins, and never fails for it midway.
	sqliteOptions  = "?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_txlock=immediate"
	maxConnections = 16
)

// OpenDB opens a SQLite file or a postgres:// URL, which other processes may
// share. It applies the store's migrations and the app's schema, whose
// statements must be safe to repeat. In schema, AUTO_ID is the type of a
// primary key that is never reused.
func OpenDB(ctx context.Context, source, schema string) (*DB, error) {
	driver, dialect, id, lock := "sqlite", sqlstore.SQLite, "INTEGER PRIMARY KEY AUTOINCREMENT", ""
	name := source
	switch scheme, _, isURL := strings.Cut(source, "://"); {
	case !isURL:
		source = "file:" + (&url.URL{Path: filepath.Clean(source)}).EscapedPath() + sqliteOptions
	case scheme == "postgres", scheme == "postgresql":
		driver, dialect, id = "pgx", sqlstore.PostgreSQL, "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
		lock = "SELECT pg_advisory_xact_lock(1);" // CREATE TABLE IF NOT EXISTS can race with itself
		name = "PostgreSQL"                       // the URL may hold a password
	default:
		return nil, fmt.Errorf("the database must be a SQLite file or a postgres:// URL, not a %s:// one", scheme)
	}

	pool, err := sql.Open(driver, source)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	db := &DB{DB: pool}
	if err := db.prepare(ctx, dialect, lock+strings.ReplaceAll(schema, "AUTO_ID", id)); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", name, err), pool.Close())
	}
	return db, nil
}

func (db *DB) prepare(ctx context.Context, dialect sqlstore.Dialect, schema string) error {
	// SQLite does not wait for another process that is switching a new file to WAL.
	_, err := backoff.Retry(ctx, func() (any, error) {
		err := db.PingContext(ctx)
		if busy, ok := errors.AsType[*sqlite.Error](err); ok && busy.Code()&0xff == sqlite3.SQLITE_BUSY {
			return nil, err
		}
		return nil, backoff.Permanent(err)
	}, backoff.WithMaxTries(5))
	if err != nil {
		return err
	}
	if db.Store, err = sqlstore.MigrateAndOpen(ctx, db.DB, dialect); err != nil {
		return err
	}
	return db.Tx(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, schema)
		return err
	})
}

// Tx runs do in a transaction, and commits unless it returns an error.
func (db *DB) Tx(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}
