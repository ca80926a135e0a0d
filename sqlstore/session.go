package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pageact/pageact/approval"
	"github.com/pageact/pageact/conversation"
)

// patience is how long an operation is retried while it loses to others.
const patience = 30 * time.Second

// errRaced has an operation retried from its start.
var errRaced = errors.New("other writers kept changing the same rows")

// A session runs statements, inside tx unless that is nil.
type session struct {
	*Store
	tx *sql.Tx
}

// read runs op, which changes nothing. Like write and transact, it runs op
// again after a deadlock or a busy database.
func (s *Store) read(ctx context.Context, op func(session) error) error {
	return s.retry(ctx, s.readers, func() error { return op(session{Store: s}) })
}

// write runs op, whose statements each commit on their own.
func (s *Store) write(ctx context.Context, op func(session) error) error {
	return s.retry(ctx, s.writers, func() error { return op(session{Store: s}) })
}

// transact runs op in a transaction. Its first statement should write, so that
// SQLite waits for the lock and does not fail to upgrade one.
func (s *Store) transact(ctx context.Context, op func(session) error) error {
	return s.retry(ctx, s.writers, func() error {
		tx, err := s.db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		return s.finish(tx, op)
	})
}

// finish runs op in tx, and commits unless it fails.
func (s *Store) finish(tx *sql.Tx, op func(session) error) error {
	defer func() { _ = tx.Rollback() }() // op's error, or Commit's, is the one that matters
	if err := op(session{s, tx}); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *Store) retry(ctx context.Context, gate chan struct{}, op func() error) error {
	attempt := func() error {
		if gate != nil {
			select {
			case gate <- struct{}{}:
				defer func() { <-gate }()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return op()
	}
	err := attempt()
	if s.retryable(err) {
		pauses := &backoff.ExponentialBackOff{
			InitialInterval: time.Millisecond, Multiplier: 1.5, RandomizationFactor: 0.9, MaxInterval: 25 * time.Millisecond,
		}
		_, err = backoff.Retry(ctx, func() (none struct{}, err error) {
			if err = attempt(); err != nil && !s.retryable(err) {
				err = backoff.Permanent(err)
			}
			return none, err
		}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience))
	}
	if err == nil || isAnswer(err) {
		return err
	}
	return fmt.Errorf("sqlstore: %w", err)
}

func (s *Store) retryable(err error) bool {
	return err != nil && !isAnswer(err) && (errors.Is(err, errRaced) || s.dialect.contended(err))
}

// isAnswer reports whether err is one that a contract names.
func isAnswer(err error) bool {
	return errors.Is(err, conversation.ErrNotFound) || errors.Is(err, conversation.ErrBusy) ||
		errors.Is(err, conversation.ErrLeaseLost) || errors.Is(err, approval.ErrNotWaiting)
}

// statement finds one of allStatements. Any other text is run as it is.
func (c session) statement(ctx context.Context, text string) (*statement, *sql.Stmt) {
	st := c.statements[text]
	switch {
	case st == nil:
		return &statement{sql: text}, nil
	case st.prepared != nil && c.tx != nil:
		return st, c.tx.StmtContext(ctx, st.prepared)
	}
	return st, st.prepared
}

type runner interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

func (c session) runner() runner {
	if c.tx != nil {
		return c.tx
	}
	return c.db
}

func (c session) run(ctx context.Context, text string, args ...any) (sql.Result, error) {
	st, prepared := c.statement(ctx, text)
	if prepared != nil {
		return prepared.ExecContext(ctx, st.arrange(args)...)
	}
	return c.runner().ExecContext(ctx, st.sql, st.arrange(args)...)
}

func (c session) exec(ctx context.Context, text string, args ...any) error {
	_, err := c.run(ctx, text, args...)
	return err
}

// changed runs a statement and reports whether it affected a row. MySQL may
// not count a row whose values stayed the same.
func (c session) changed(ctx context.Context, text string, args ...any) (bool, error) {
	result, err := c.run(ctx, text, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// each calls scan on every row. It reads to the end, which is where SQLite
// commits a statement that writes, or fails to.
func (c session) each(ctx context.Context, scan func(*sql.Rows) error, text string, args ...any) error {
	var rows *sql.Rows
	var err error
	if st, prepared := c.statement(ctx, text); prepared != nil {
		rows, err = prepared.QueryContext(ctx, st.arrange(args)...)
	} else {
		rows, err = c.runner().QueryContext(ctx, st.sql, st.arrange(args)...)
	}
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans a statement's only row into dest, and reports whether it had one.
func (c session) one(ctx context.Context, dest []any, text string, args ...any) (found bool, err error) {
	err = c.each(ctx, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(dest...)
	}, text, args...)
	return found, err
}

// flagged runs a write that ends in RETURNING one flag, and reports whether a
// row matched.
func (c session) flagged(ctx context.Context, text string, args ...any) (matched, flag bool, err error) {
	if c.dialect.name != MySQL {
		matched, err = c.one(ctx, []any{&flag}, text, args...)
		return matched, flag, err
	}
	result, err := c.run(ctx, text, args...)
	if err != nil {
		return false, false, err
	}
	n, countErr := result.RowsAffected()
	flagPlusOne, err := result.LastInsertId()
	return n > 0 || flagPlusOne > 0, flagPlusOne > 1, errors.Join(countErr, err)
}

// list reads a statement's rows, with one call of scan for each.
func list[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), text string, args ...any) ([]T, error) {
	var items []T
	err := s.read(ctx, func(c session) error {
		items = nil
		return c.each(ctx, func(rows *sql.Rows) error {
			item, err := scan(rows)
			items = append(items, item)
			return err
		}, text, args...)
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}
