package main

import (
	"context"
	"encoding/json"

	"github.com/pageact/pageact/action"
)

// replaceInDrafts is written by hand: it has a raw schema, and itself reports
// how it went and what it touched.
func (b *blog) replaceInDrafts() action.Declaration {
	return &action.Tool{
		Name: "replace_in_drafts", Description: "Replace exact text in the body of every draft.",
		Effect: action.Write, Allow: b.isEditor,
		Labels: action.Labels{Running: "Replacing text in the drafts", Done: "Replaced text in the drafts"},
		Schema: `{"type": "object", "required": ["find", "with"], "properties": {
			"find": {"type": "string", "minLength": 1, "maxLength": 100},
			"with": {"type": "string", "maxLength": 100}}}`,
		Run: func(ctx context.Context, input json.RawMessage) (any, error) {
			var in struct{ Find, With string }
			if err := json.Unmarshal(input, &in); err != nil {
				return nil, err
			}
			titles, err := query(ctx, b, oneColumn, `UPDATE posts SET body = replace(body, $1, $2)
				WHERE team = $3 AND published = '' AND instr(body, $1) RETURNING title`, in.Find, in.With, team(ctx))
			if err != nil {
				return nil, err
			}
			if len(titles) == 0 {
				return nil, action.Refuse("No draft has that text.")
			}
			action.Report(ctx, action.Done, "post")
			return titles, nil
		},
	}
}
