package sqlstore

import (
	"context"
	"database/sql"
	"slices"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/conversation"
)

func audienceKey(a action.Audience) []byte { return keyOf(a.User, a.Tenant) }

// Touch implements [action.Feed].
func (s *Store) Touch(ctx context.Context, to action.Audience, regions []string) error {
	run := s.transact
	if len(regions) <= 1 {
		run = s.write
	}
	// Taking the rows in one order keeps writers from deadlocking.
	regions = slices.Sorted(slices.Values(regions))
	return run(ctx, func(c session) error {
		for _, region := range regions {
			if err := c.exec(ctx, touchRegion, audienceKey(to), keyOf(region), []byte(region)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Counters implements [action.Feed].
func (s *Store) Counters(ctx context.Context, of action.Audience) (map[string]int64, error) {
	counters := map[string]int64{}
	err := s.read(ctx, func(c session) error {
		clear(counters)
		return c.each(ctx, func(rows *sql.Rows) error {
			var region string
			var writes int64
			err := rows.Scan(&region, &writes)
			counters[region] = writes
			return err
		}, listCounters, audienceKey(of))
	})
	if err != nil {
		return nil, err
	}
	return counters, nil
}

// EraseCounters implements [action.Feed].
func (s *Store) EraseCounters(ctx context.Context, p conversation.Person) error {
	// An audience of one is outside any tenant.
	if !p.Owns(conversation.Owner{User: p.User}) {
		return nil
	}
	return s.execOne(ctx, eraseCounters, audienceKey(action.Audience{User: p.User}))
}
