package main

import (
	"context"
	"time"

	"github.com/pageact/pageact/action"
)

// A Review is a request that a teammate read a post.
type Review struct {
	PostID
	Reviewer string `json:"reviewer" label:"Reviewer"`
	Due      string `json:"due" label:"Due" format:"date"`
	Note     string `json:"note" label:"Note" multiline:"true" maxLength:"500" pattern:"\\S"`
}

// requestReview asks the person for whatever the model left out. Reviews are in
// no record and no output, so what they type never reaches the model.
func (b *blog) requestReview() action.Declaration {
	return &action.Action[Review, action.None]{
		Name: "request_review", Description: "Ask a teammate to review the open post.",
		Effect: action.Write, Touches: []string{"post"}, Allow: b.canWrite,
		Pages: []string{"post"}, Except: action.MCP,
		Labels: action.Labels{Running: "Asking for a review", Done: "Asked for a review"},
		Ask: &action.Ask{
			Message: "Who should review this post?",
			Defaults: func(ctx context.Context) (map[string]any, error) {
				return map[string]any{"due": time.Now().In(action.CallerOf(ctx).Location()).AddDate(0, 0, 3).Format(time.DateOnly)}, nil
			},
			Choices: func(ctx context.Context) (map[string][]action.Choice, error) {
				teammates, err := b.teammates(ctx)
				return map[string][]action.Choice{"reviewer": teammates}, err
			},
		},
		Authorize: func(ctx context.Context, in Review) error { return b.hasPost(ctx, in.PostID) },
		Run: action.NoOutput(func(ctx context.Context, in Review) error {
			_, err := b.db.ExecContext(ctx, `INSERT INTO reviews VALUES ($1, $2, $3, $4)`, in.ID, in.Reviewer, in.Due, in.Note)
			return err
		}),
	}
}

func (b *blog) teammates(ctx context.Context) ([]action.Choice, error) {
	return query(ctx, b, asChoice, `SELECT account, account FROM members WHERE team = $1 AND account <> $2 ORDER BY account`,
		team(ctx), action.CallerOf(ctx).User)
}

func (b *blog) reviews(ctx context.Context, of Post) ([]Review, error) {
	return query(ctx, b, func(r *Review) []any { return []any{&r.Reviewer, &r.Due, &r.Note} },
		`SELECT reviewer, due, note FROM reviews WHERE post = $1 ORDER BY due`, of.ID)
}
