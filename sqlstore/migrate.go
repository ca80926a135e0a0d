package sqlstore

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed migrations
var migrationFiles embed.FS

// Migrations returns the dialect's numbered SQL files, such as
// 0001_pageact.up.sql, for a migration tool of your own. Each file records its
// version itself, so [Open] accepts the result.
func Migrations(dialect Dialect) fs.FS {
	files, err := fs.Sub(migrationFiles, "migrations/"+string(dialect))
	if err != nil {
		return embed.FS{} // an unknown dialect has no files
	}
	return files
}

// migrations names the dialect's files. Version n is at index n-1.
func (d *dialect) migrations() []string {
	names, _ := fs.Glob(Migrations(d.name), "*.sql") // fails only for a malformed pattern
	return names
}

// Migrate creates the store's tables in db, or brings them up to date. It can
// run at every start, and in several processes at once. If the schema is
// current it only reads.
func Migrate(ctx context.Context, db *sql.DB, dialect Dialect) error {
	s, err := newStore(db, dialect)
	if err != nil {
		return err
	}
	return s.write(ctx, func(c session) error {
		latest := len(s.dialect.migrations())
		version, err := c.schemaVersion(ctx)
		if err != nil {
			return err
		}
		if version < latest {
			if err := s.migrateLocked(ctx); err != nil {
				return err
			}
		} else if err := compareSchema(version, latest); err != nil {
			return err
		}
		return s.inspect(ctx)
	})
}

func (s *Store) migrateLocked(ctx context.Context) (err error) {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if s.dialect.unlock != "" {
		defer func() {
			if _, unlockErr := conn.ExecContext(context.WithoutCancel(ctx), s.dialect.unlock); err == nil {
				err = unlockErr
			}
		}()
	}
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{Isolation: s.dialect.isolation})
	if err != nil {
		return err
	}
	return s.finish(tx, func(c session) error {
		if s.dialect.lock != "" {
			var locked bool
			if _, err := c.one(ctx, []any{&locked}, s.dialect.lock); err != nil {
				return err
			} else if !locked {
				return errors.New("gave up waiting for another process's migration")
			}
		}
		version, err := c.schemaVersion(ctx)
		if err != nil {
			return err
		}
		names := s.dialect.migrations()
		for _, name := range names[min(version, len(names)):] {
			if err := c.applyMigration(ctx, name); err != nil {
				return fmt.Errorf("applying %s: %w", name, err)
			}
		}
		return nil
	})
}

// applyMigration sends one statement at a time, which is all that MySQL takes by default.
func (c session) applyMigration(ctx context.Context, name string) error {
	script, err := fs.ReadFile(Migrations(c.dialect.name), name)
	if err != nil {
		return err
	}
	for text := range strings.SplitSeq(string(script), ";") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if err := c.exec(ctx, text); err != nil {
			return err
		}
	}
	return nil
}

// schemaVersion is 0 if there is no schema.
func (c session) schemaVersion(ctx context.Context) (int, error) {
	var tables, version int
	if _, err := c.one(ctx, []any{&tables}, c.dialect.hasSchema); err != nil {
		return 0, c.dialect.unreadable(err)
	}
	if tables == 0 {
		return 0, nil
	}
	_, err := c.one(ctx, []any{&version}, "SELECT COALESCE(MAX(version), 0) FROM pageact_schema")
	return version, err
}

func compareSchema(have, want int) error {
	const cure = "call sqlstore.Migrate, or apply sqlstore.Migrations with your own tool"
	switch {
	case have == 0:
		return errors.New("the database has no pageact schema: " + cure)
	case have < want:
		return fmt.Errorf("the pageact schema is behind, at version %d of %d: %s", have, want, cure)
	case have > want:
		return fmt.Errorf("the pageact schema is ahead, at version %d where this program knows %d: upgrade pageact", have, want)
	}
	return nil
}
