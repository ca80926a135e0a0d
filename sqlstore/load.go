package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pageact/pageact/conversation"
)

// A threadRow receives threadColumns. It is valid until the next row is read.
type threadRow struct {
	id, title                                   sql.RawBytes
	updated, version, horizon, running, current int64
}

func (r *threadRow) columns() []any {
	return []any{&r.id, &r.title, &r.updated, &r.version, &r.horizon, &r.running, &r.current}
}

func (r *threadRow) thread() conversation.Thread {
	return conversation.Thread{
		ID: string(r.id), Title: string(r.title), Updated: time.UnixMicro(r.updated).UTC(), Version: r.version,
		Horizon: int(r.horizon), Running: r.running != 0, Current: r.current != 0,
	}
}

// Load implements [conversation.Store], in one statement.
func (s *Store) Load(ctx context.Context, owner conversation.Owner, q conversation.Query) (conversation.Snapshot, error) {
	limit, last := min(max(q.Limit, 0), math.MaxInt32), math.MaxInt32
	if limit > 0 && q.Before > 0 {
		last = min(last, q.Before-1)
	}
	text, args := loadCurrent, []any{ownerKey(owner), keyOf(q.Find), last, limit}
	if q.Thread != "" {
		text, args = loadNamed, append(args, []byte(q.Thread))
	}

	var snapshot conversation.Snapshot
	var row threadRow
	var seq int64
	columns := append(row.columns(), &seq)
	scan := func(rows *sql.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if len(row.id) > 0 {
			snapshot.Thread, snapshot.Found = row.thread(), int(seq)
			return nil
		}
		m := new(conversation.Message)
		if err := decode(row.title, m); err != nil {
			return fmt.Errorf("message %d of thread %s is damaged: %w", seq, snapshot.Thread.ID, err)
		}
		snapshot.Messages = append(snapshot.Messages, m)
		return nil
	}
	err := s.read(ctx, func(c session) error {
		snapshot = conversation.Snapshot{}
		return c.each(ctx, scan, text, args...)
	})
	if err != nil {
		return conversation.Snapshot{}, err
	}
	if q.Thread != "" && snapshot.Thread.ID == "" {
		return conversation.Snapshot{}, conversation.ErrNotFound
	}
	// ORDER BY would have the database copy every body to sort it.
	slices.SortFunc(snapshot.Messages, func(a, b *conversation.Message) int { return cmp.Compare(a.Seq, b.Seq) })
	return snapshot, nil
}
