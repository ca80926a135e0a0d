// Package sqlstore keeps an assistant's threads, waiting calls and change
// counters in the app's own database: SQLite, PostgreSQL, MySQL or MariaDB.
//
// It imports no driver and changes none of the connection's settings. Call
// [MigrateAndOpen], or apply [Migrations] with your own tool and then [Open].
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync/atomic"
)

// A Store is an assistant.Store. It is safe for concurrent use, also by
// processes that share a database.
type Store struct {
	db         *sql.DB
	dialect    *dialect
	statements map[string]*statement

	// writers and readers, unless nil, admit one operation at a time. SQLite
	// would otherwise make this process's goroutines poll for its lock.
	writers, readers chan struct{}
	// maxValue is the most bytes that the server takes in one value.
	maxValue int
	// swept is when lapsed calls and receipts were last removed, in Unix microseconds.
	swept atomic.Int64
}

// Open returns the store in db, or says how the schema differs from the one
// that this version needs. Call it once: the store lasts as long as db.
func Open(ctx context.Context, db *sql.DB, dialect Dialect) (*Store, error) {
	s, err := newStore(db, dialect)
	if err != nil {
		return nil, err
	}
	err = s.read(ctx, func(c session) error {
		if err := s.inspect(ctx); err != nil {
			return err
		}
		version, err := c.schemaVersion(ctx)
		if err != nil {
			return err
		}
		if err := compareSchema(version, len(s.dialect.migrations())); err != nil {
			return err
		}
		return s.prepare(ctx)
	})
	if err != nil {
		return nil, err
	}
	if dialect == SQLite {
		warnOfNoBusyTimeout(ctx, db)
	}
	return s, nil
}

// MigrateAndOpen calls [Migrate] and then [Open], for an app that lets the
// store keep its own tables up to date.
func MigrateAndOpen(ctx context.Context, db *sql.DB, dialect Dialect) (*Store, error) {
	if err := Migrate(ctx, db, dialect); err != nil {
		return nil, err
	}
	return Open(ctx, db, dialect)
}

func newStore(db *sql.DB, name Dialect) (*Store, error) {
	d := dialects[name]
	if d == nil {
		return nil, fmt.Errorf("sqlstore: unknown dialect %q: use sqlstore.SQLite, sqlstore.PostgreSQL or sqlstore.MySQL", name)
	}
	if db == nil {
		return nil, errors.New("sqlstore: the *sql.DB is nil")
	}
	return &Store{db: db, dialect: d, statements: map[string]*statement{}, maxValue: math.MaxInt}, nil
}

// inspect fits the store to the way that the app set its database up.
func (s *Store) inspect(ctx context.Context) error {
	switch s.dialect.name {
	case SQLite:
		var journal string
		if err := s.db.QueryRowContext(ctx, "PRAGMA journal_mode").Scan(&journal); err != nil {
			return s.dialect.unreadable(err)
		}
		s.writers = make(chan struct{}, 1)
		if journal != "wal" {
			s.readers = s.writers
		}
		return s.checkShared(ctx)
	case MySQL:
		const restOfPacket = 16 << 10
		if err := s.db.QueryRowContext(ctx, "SELECT @@max_allowed_packet").Scan(&s.maxValue); err != nil {
			return s.dialect.unreadable(err)
		}
		s.maxValue -= restOfPacket
	}
	return nil
}

// checkShared refuses a SQLite database that each connection has its own copy of.
func (s *Store) checkShared(ctx context.Context) error {
	if s.db.Stats().MaxOpenConnections == 1 {
		return nil
	}
	var file string
	err := s.db.QueryRowContext(ctx, "SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&file)
	if err != nil || file != "" {
		return err
	}
	// With a shared cache, two connections held at once both see the schema.
	for range 2 {
		conn, err := s.db.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		var found int
		if err := conn.QueryRowContext(ctx, s.dialect.hasSchema).Scan(&found); err != nil {
			return err
		}
		if found == 0 {
			return errors.New("this SQLite database is in memory, where each connection of the pool gets an empty one of its own: " +
				"open a file, or call db.SetMaxOpenConns(1), and then sqlstore.Migrate")
		}
	}
	return nil
}

// warnOfNoBusyTimeout reports a setting that only the app can change. The
// store waits for SQLite's lock on its own, but the app's statements do not.
func warnOfNoBusyTimeout(ctx context.Context, db *sql.DB) {
	var timeout int
	err := db.QueryRowContext(ctx, "PRAGMA busy_timeout").Scan(&timeout)
	if err == nil && timeout == 0 && db.Stats().MaxOpenConnections != 1 {
		slog.WarnContext(ctx, "sqlstore: this SQLite database has no busy_timeout, so the app's own statements can fail "+
			"with SQLITE_BUSY while a turn is saved: set one in the data source name, or call db.SetMaxOpenConns(1)")
	}
}

func (s *Store) prepare(ctx context.Context) error {
	for _, text := range allStatements {
		if s.statements[text] != nil {
			continue // by an earlier attempt
		}
		st := s.dialect.compile(text)
		if s.dialect.prepares {
			var err error
			if st.prepared, err = s.db.PrepareContext(ctx, st.sql); err != nil {
				return err
			}
		}
		s.statements[text] = st
	}
	return nil
}
