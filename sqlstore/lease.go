package sqlstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pageact/pageact/conversation"
)

// maxChained is the most messages that PostgreSQL is sent in one statement.
// Each count is a text of its own for the driver to cache.
const maxChained = 4

var (
	errGap = errors.New("the messages' Seqs would leave a gap in the thread")
	// errUnmatched rolls back a change whose statement matched no thread.
	errUnmatched = errors.New("no thread admits the change")
)

// A change is a conversation.Change as arguments.
type change struct {
	thread, title        []byte
	horizon, first, last int
	truncate             bool
	// rows are the seq, client key and body of each message.
	rows [][3]any
}

func (s *Store) newChange(thread string, c conversation.Change) (*change, error) {
	ch := &change{thread: []byte(thread), title: []byte(c.Title), horizon: c.Horizon}
	if len(c.Messages) == 0 {
		return ch, nil
	}
	ch.first, ch.truncate = c.Messages[0].Seq, c.Truncate
	ch.last = ch.first + len(c.Messages) - 1
	for i, m := range c.Messages {
		if m.Seq != ch.first+i || m.Seq < 1 {
			return nil, fmt.Errorf("sqlstore: %w", errGap)
		}
		body, err := s.encode(m)
		if err != nil {
			return nil, err
		}
		var clientKey any
		if m.Role == conversation.User && m.ID != "" {
			clientKey = keyOf(m.ID)
		}
		ch.rows = append(ch.rows, [3]any{m.Seq, clientKey, body})
	}
	return ch, nil
}

func (ch *change) args(token int64, ttl time.Duration, more ...any) []any {
	return append([]any{ch.thread, ch.title, ch.horizon, ch.last, token, ttl.Milliseconds()}, more...)
}

func (ch *change) insertArgs(owner conversation.Owner, token int64, ttl time.Duration, now time.Time) []any {
	return ch.args(token, ttl, ownerKey(owner), now.UnixMicro(), []byte(owner.Assistant), []byte(owner.Tenant), []byte(owner.User))
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// newThreadID is ordered by time, which keeps new rows together in each index.
func newThreadID() string { return uuid.Must(uuid.NewV7()).String() }

// Begin implements [conversation.Store], in one commit.
func (s *Store) Begin(ctx context.Context, owner conversation.Owner, t conversation.Thread, ttl time.Duration, c conversation.Change) (conversation.Lease, error) {
	lease := conversation.Lease{Thread: t.ID, Token: t.Version + 1, TTL: ttl}
	if t.ID == "" {
		lease.Thread, lease.Token = newThreadID(), 1
	}
	ch, err := s.newChange(lease.Thread, c)
	if err != nil {
		return conversation.Lease{}, err
	}
	if t.ID == "" {
		err = s.beginNew(ctx, owner, lease, ch)
	} else {
		err = s.beginAgain(ctx, owner, t.Version, lease, ch)
	}
	if err != nil {
		return conversation.Lease{}, err
	}
	return lease, nil
}

func (s *Store) beginNew(ctx context.Context, owner conversation.Owner, lease conversation.Lease, ch *change) error {
	if ch.first > 1 {
		return fmt.Errorf("sqlstore: %w", errGap)
	}
	ch.truncate = false // there is nothing to remove
	_, err := s.apply(ctx, ch, insertThread, ch.insertArgs(owner, lease.Token, lease.TTL, time.Now()))
	if errors.Is(err, errUnmatched) {
		return conversation.ErrBusy
	}
	return err
}

func (s *Store) beginAgain(ctx context.Context, owner conversation.Owner, version int64, lease conversation.Lease, ch *change) error {
	args := ch.args(lease.Token, lease.TTL, ch.first, oneIf(ch.truncate), time.Now().UnixMicro(), ownerKey(owner), version)
	if _, err := s.apply(ctx, ch, takeLease, args); !errors.Is(err, errUnmatched) {
		return err
	}
	return s.explain(ctx, ch.thread, func(t state) error {
		switch {
		case !t.ownedBy(owner):
			return conversation.ErrNotFound
		case t.version == version && ch.first > t.lastSeq+1:
			return errGap
		}
		return conversation.ErrBusy
	})
}

// Save implements [conversation.Store], in one commit.
func (s *Store) Save(ctx context.Context, lease conversation.Lease, c conversation.Change) (stop bool, err error) {
	if lease.Token == 0 {
		return false, conversation.ErrLeaseLost
	}
	ch, err := s.newChange(lease.Thread, c)
	if err != nil {
		return false, err
	}
	kept := lease.Token
	if c.Release {
		kept = 0
	}
	args := ch.args(kept, lease.TTL, ch.first, oneIf(ch.truncate), oneIf(c.Release || len(ch.rows) > 0), lease.Token, c.Number)
	if stop, err = s.apply(ctx, ch, useLease, args); !errors.Is(err, errUnmatched) {
		return stop, err
	}
	return false, s.explain(ctx, ch.thread, func(t state) error {
		if t.token == lease.Token && t.saves <= c.Number {
			return errGap
		}
		return conversation.ErrLeaseLost
	})
}

// apply runs admit, a statement on the thread's row, and stores ch's messages
// only if it matched. That row's lock is what orders a thread's writers.
func (s *Store) apply(ctx context.Context, ch *change, admit string, args []any) (stop bool, err error) {
	run, rest := s.transact, ch
	switch {
	case len(ch.rows) == 0:
		run = s.write
	case s.dialect.name == PostgreSQL && len(ch.rows) <= maxChained:
		run, rest = s.write, &change{}
		admit, args = chain(s.statements[admit].sql, args, ch)
	}
	err = run(ctx, func(c session) (err error) {
		var matched bool
		if matched, stop, err = c.flagged(ctx, admit, args...); err != nil {
			return err
		} else if !matched {
			return errUnmatched
		}
		return c.putMessages(ctx, rest)
	})
	return stop && err == nil, err
}

func (c session) putMessages(ctx context.Context, ch *change) error {
	for _, row := range ch.rows {
		if err := c.exec(ctx, putMessage, ch.thread, row[0], row[1], row[2]); err != nil {
			return err
		}
	}
	if ch.truncate {
		return c.exec(ctx, dropMessages, ch.thread, ch.last)
	}
	return nil
}

// chain joins admit and putMessages into one PostgreSQL statement,
// which takes one round trip where a transaction takes four.
func chain(admit string, args []any, ch *change) (string, []any) {
	values := make([]string, len(ch.rows))
	for i, row := range ch.rows {
		n := len(args)
		values[i] = fmt.Sprintf("($%d::bigint, $%d::bytea, $%d::bytea)", n+1, n+2, n+3)
		args = slices.Concat(args, row[:])
	}
	text := "WITH admitted AS (" + admit + "), stored AS (" + intoMessages +
		"SELECT $1::bytea, m.* FROM admitted, (VALUES " + strings.Join(values, ", ") + ") m" + replacingMessage + ")"
	if ch.truncate {
		// This cannot see rows that the same lease stored while admit waited
		// for the lock. Those are past last_seq, where no load looks.
		text += ", dropped AS (DELETE FROM pageact_messages USING admitted WHERE thread = $1 AND seq > $4)"
	}
	return text + " SELECT * FROM admitted", args
}

// A state is what decides whether a thread admits a write. It is zero if the thread is gone.
type state struct {
	owner          []byte
	version, token int64
	saves, lastSeq int
}

func (t state) ownedBy(owner conversation.Owner) bool { return bytes.Equal(t.owner, ownerKey(owner)) }

// explain reads a thread that a write did not match, for why to name the reason.
func (s *Store) explain(ctx context.Context, thread []byte, why func(state) error) error {
	return s.read(ctx, func(c session) error {
		var t state
		if _, err := c.one(ctx, []any{&t.owner, &t.version, &t.token, &t.saves, &t.lastSeq}, threadState, thread); err != nil {
			return err
		}
		return why(t)
	})
}
