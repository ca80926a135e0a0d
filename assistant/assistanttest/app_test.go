package assistanttest_test

import (
	"context"
	"log/slog"
	"net/http"
	"slices"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/model"
)

type note struct {
	Title string `json:"title" maxLength:"20"`
}

// A notebook is the app under test.
type notebook struct {
	*assistant.Assistant
	notes []note
}

func newNotebook(m model.Model) *notebook {
	b := &notebook{notes: []note{{"Ideas"}, {"Recipes"}}}
	var err error
	b.Assistant, err = assistant.New(assistant.Config{
		Model: m, Store: assistant.InMemory(), Logger: slog.New(slog.DiscardHandler), Actions: b.actions(),
		Pages: []action.Page{{Name: "shelf", Path: "/shelf"}},
		Identify: func(r *http.Request) (action.Caller, error) {
			if r.Header.Get("Signed-Out") != "" {
				return action.Caller{}, nil
			}
			return action.Session("reader"), nil
		},
	})
	if err != nil {
		panic(err)
	}
	return b
}

func (b *notebook) actions() []action.Declaration {
	return action.List(
		&action.Action[action.None, []note]{
			Name: "list_notes", Description: "List the notes.", Effect: action.Read, Allow: action.Anyone, Pages: []string{"shelf"},
			Table: &action.Table{Columns: []action.Column{{Key: "title", Label: "Title", Type: action.Text}}},
			Run:   action.NoInput(func(context.Context) ([]note, error) { return b.notes, nil }),
		},
		&action.Action[note, action.None]{
			Name: "add_note", Description: "Add a note.", Effect: action.Write, Allow: action.Anyone, Except: action.WebMCP,
			Ask: &action.Ask{Message: "What is its title?"},
			Run: action.NoOutput(func(_ context.Context, n note) error { b.notes = append(b.notes, n); return nil }),
		},
		&action.Action[note, action.None]{
			Name: "delete_note", Description: "Delete a note.", Effect: action.Destructive,
			Authorize: func(_ context.Context, n note) error {
				if !slices.Contains(b.notes, n) {
					return action.Refuse("There is no such note.")
				}
				return nil
			},
			Confirm: func(_ context.Context, n note) (action.Card, error) {
				return action.Card{Title: "Delete this note?"}.With("Note", n.Title), nil
			},
			Run: action.NoOutput(func(_ context.Context, n note) error {
				b.notes = slices.DeleteFunc(b.notes, func(other note) bool { return other == n })
				return nil
			}),
		},
	)
}
