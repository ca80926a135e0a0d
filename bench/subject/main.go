// The subject: pageact through its public API, with every default but the rate limit.
package main

import (
	"context"
	"database/sql"
	"flag"
	"log"
	"math"
	"net/http"
	"sync"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/bench/internal/demo"
	"github.com/pageact/pageact/model/openai"
	"github.com/pageact/pageact/sqlstore"
)

const (
	sqliteOptions = "?_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=busy_timeout(10000)&_txlock=immediate"
	connections   = 16
)

func main() {
	sqlite := flag.String("sqlite", "", "keep conversations in this `file`, not in memory")
	postgres := flag.String("postgres", "", "keep conversations at this `URL`, not in memory")
	flag.Parse()
	store, err := assistant.InMemory(), error(nil)
	if *sqlite != "" {
		store, err = open("sqlite", "file:"+*sqlite+sqliteOptions, sqlstore.SQLite)
	} else if *postgres != "" {
		store, err = open("pgx", *postgres, sqlstore.PostgreSQL)
	}
	if err != nil {
		log.Fatal(err)
	}
	a, err := assistant.New(assistant.Config{
		Model: openai.Chat(openai.Config{
			BaseURL: demo.Env("OPENAI_BASE_URL"), APIKey: demo.Env("OPENAI_API_KEY"), Model: demo.Env("OPENAI_MODEL"),
		}),
		Instructions: demo.System,
		Actions:      actions(),
		Store:        store,
		Identify:     func(r *http.Request) (action.Caller, error) { return action.Session(demo.User(r)), nil },
		Limits:       assistant.Limits{TurnsPerMinute: math.MaxInt},
	})
	if err != nil {
		log.Fatal(err)
	}
	demo.Serve(a.ServeHTTP)
}

func open(driver, source string, dialect sqlstore.Dialect) (assistant.Store, error) {
	db, err := sql.Open(driver, source)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	if err := sqlstore.Migrate(context.Background(), db, dialect); err != nil {
		return nil, err
	}
	return sqlstore.Open(context.Background(), db, dialect)
}

type (
	newTask struct {
		Text string `json:"text" minLength:"1" maxLength:"80"`
	}
	taskID struct {
		ID int `json:"id"`
	}
	renaming struct {
		taskID
		newTask
	}
)

func actions() []action.Declaration {
	byID := func(in taskID) (int, string) { return in.ID, "" }
	remove := declare(4, action.Destructive, byID)
	remove.Authorize = func(context.Context, taskID) error { return nil } // ids are within the caller's own list
	remove.Confirm = func(_ context.Context, in taskID) (action.Card, error) {
		return action.Card{Title: "Delete this task?"}.With("Task", in.ID), nil
	}
	return action.List(
		declare(0, action.Read, func(action.None) (int, string) { return 0, "" }),
		declare(1, action.Write, func(in newTask) (int, string) { return 0, in.Text }),
		declare(2, action.Write, byID),
		declare(3, action.Write, func(in renaming) (int, string) { return in.ID, in.Text }),
		remove,
	)
}

// lists has the tasks of each person who has written any.
var lists sync.Map

// declare makes an action of demo.Tools[i].
func declare[In any](i int, effect action.Effect, unpack func(In) (id int, text string)) *action.Action[In, any] {
	tool := demo.Tools[i]
	return &action.Action[In, any]{
		Name: tool.Name, Description: tool.Description, Effect: effect, Allow: action.Anyone,
		Run: func(ctx context.Context, in In) (any, error) {
			user := action.CallerOf(ctx).User
			list, found := lists.Load(user)
			if !found {
				if list = new(demo.Tasks); effect != action.Read {
					list, _ = lists.LoadOrStore(user, list)
				}
			}
			id, text := unpack(in)
			return list.(*demo.Tasks).Run(tool.Name, id, text)
		},
	}
}
