package main

import (
	"context"
	_ "embed"

	"github.com/pageact/pageact/action"
)

//go:embed schema.sql
var schema string

// team is the caller's tenant. Every query of a team's data takes it from here,
// and never from an action's input.
func team(ctx context.Context) string { return action.CallerOf(ctx).Tenant }

// query returns all rows. Fields says where the columns of one go.
func query[T any](ctx context.Context, b *blog, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	rows, err := b.db.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

func oneColumn(s *string) []any { return []any{s} }

func asChoice(c *action.Choice) []any { return []any{&c.Value, &c.Label} }
