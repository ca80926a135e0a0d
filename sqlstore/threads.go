package sqlstore

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"time"

	"github.com/pageact/pageact/conversation"
)

// Threads implements [conversation.Store].
func (s *Store) Threads(ctx context.Context, owner conversation.Owner, after conversation.Thread, limit int) ([]conversation.Thread, error) {
	updated := after.Updated.UnixMicro()
	if after == (conversation.Thread{}) {
		updated = math.MaxInt64
	}
	return list(ctx, s, func(rows *sql.Rows) (conversation.Thread, error) {
		var row threadRow
		err := rows.Scan(row.columns()...)
		return row.thread(), err
	}, listThreads, ownerKey(owner), updated, []byte(after.ID), max(limit, 0))
}

// CreateThread implements [conversation.Store].
func (s *Store) CreateThread(ctx context.Context, owner conversation.Owner) (conversation.Thread, error) {
	t := conversation.Thread{ID: newThreadID(), Updated: time.Now().UTC().Truncate(time.Microsecond), Version: 1, Current: true}
	empty := change{thread: []byte(t.ID), title: []byte{}}
	err := s.transact(ctx, func(c session) error {
		if err := c.exec(ctx, clearCurrent, ownerKey(owner)); err != nil {
			return err
		}
		created, _, err := c.flagged(ctx, insertThread, empty.insertArgs(owner, 0, 0, t.Updated)...)
		return orElse(created, err, errRaced)
	})
	if err != nil {
		return conversation.Thread{}, err
	}
	return t, nil
}

// orElse returns err or, if there is none and the statement matched no row, unmatched.
func orElse(matched bool, err, unmatched error) error {
	if err == nil && !matched {
		return unmatched
	}
	return err
}

// SelectThread implements [conversation.Store].
func (s *Store) SelectThread(ctx context.Context, owner conversation.Owner, thread string) error {
	return s.transact(ctx, func(c session) error {
		if err := c.exec(ctx, clearCurrent, ownerKey(owner)); err != nil {
			return err
		}
		matched, _, err := c.flagged(ctx, makeCurrent, []byte(thread), ownerKey(owner))
		return orElse(matched, err, conversation.ErrNotFound)
	})
}

// RequestStop implements [conversation.Store].
func (s *Store) RequestStop(ctx context.Context, owner conversation.Owner, thread string) error {
	return s.edit(ctx, requestStop, []byte(thread), ownerKey(owner))
}

// RenameThread implements [conversation.Store].
func (s *Store) RenameThread(ctx context.Context, owner conversation.Owner, thread, title string) error {
	return s.edit(ctx, renameThread, []byte(thread), ownerKey(owner), []byte(title))
}

func (s *Store) edit(ctx context.Context, text string, args ...any) error {
	return s.write(ctx, func(c session) error {
		matched, _, err := c.flagged(ctx, text, args...)
		return orElse(matched, err, conversation.ErrNotFound)
	})
}

// DeleteThread implements [conversation.Store].
func (s *Store) DeleteThread(ctx context.Context, owner conversation.Owner, thread string) error {
	if n, err := s.drop(ctx, [][]byte{[]byte(thread)}, dropOwnedThread, ownerKey(owner)); err != nil || n > 0 {
		return err
	}
	return s.explain(ctx, []byte(thread), func(t state) error {
		if t.ownedBy(owner) {
			return conversation.ErrBusy
		}
		return conversation.ErrNotFound
	})
}

// Owners implements [conversation.Store].
func (s *Store) Owners(ctx context.Context, p conversation.Person) ([]conversation.Owner, error) {
	first, last := ownerRange(p)
	owners, err := list(ctx, s, func(rows *sql.Rows) (o conversation.Owner, err error) {
		err = rows.Scan(&o.Assistant, &o.Tenant, &o.User)
		return o, err
	}, listOwners, first, last)
	return slices.Compact(owners), err
}

// EraseThreads implements [conversation.Store].
func (s *Store) EraseThreads(ctx context.Context, p conversation.Person) error {
	first, last := ownerRange(p)
	_, err := s.dropAll(ctx, someThreadsOf, []any{first, last}, dropThread)
	return err
}

// PruneThreads implements [conversation.Store].
func (s *Store) PruneThreads(ctx context.Context, cutoff time.Time) (int, error) {
	before := cutoff.Add(time.Microsecond - 1).UnixMicro() // rounded up
	return s.dropAll(ctx, someStale, []any{before}, dropStaleThread, before)
}

// dropAll removes batches of the threads that find selects, until it selects none.
func (s *Store) dropAll(ctx context.Context, find string, findArgs []any, drop string, dropArgs ...any) (total int, err error) {
	for {
		batch, err := list(ctx, s, scanBytes, find, findArgs...)
		if err != nil || len(batch) == 0 {
			return total, err
		}
		n, err := s.drop(ctx, batch, drop, dropArgs...)
		if err != nil {
			return total, err
		}
		total += n
	}
}

func scanBytes(rows *sql.Rows) (value []byte, err error) {
	err = rows.Scan(&value)
	return value, err
}

// drop removes those of threads that text deletes, with their messages, and
// counts them. It relies on no foreign key, as SQLite's are off by default.
func (s *Store) drop(ctx context.Context, threads [][]byte, text string, args ...any) (n int, err error) {
	err = s.transact(ctx, func(c session) error {
		n = 0
		for _, id := range threads {
			dropped, err := c.changed(ctx, text, append([]any{id}, args...)...)
			if dropped && err == nil {
				n++
				err = c.exec(ctx, dropMessages, id, 0)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return n, err
}
