package action

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/pageact/pageact/internal/clip"
	"github.com/pageact/pageact/internal/guard"
	"github.com/pageact/pageact/stream"
)

const maxCardRows = 8

// A Card is what the person reads before a gated call runs. It is plain text,
// and its values are never cut.
//
//	action.Card{Title: "Delete this task?"}.With("Task", task.Text)
type Card struct {
	// Title is one fixed sentence. It defaults to one for the action's Effect.
	Title string

	rows []stream.CardRow
	err  error
}

// With returns c with one more fact, of eight at most. The value is a string,
// a number, a bool, a [fmt.Stringer] or a pointer to one; nil is left out.
// Anything else refuses the call, and is logged.
func (c Card) With(label string, value any) Card {
	v := reflect.ValueOf(value)
	if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return c
	}
	var shown string
	stringer, isStringer := value.(fmt.Stringer)
	switch v = reflect.Indirect(v); {
	case isStringer:
		shown = stringer.String()
	case v.CanFloat():
		shown = strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())
	case v.CanInt(), v.CanUint(), v.Kind() == reflect.String, v.Kind() == reflect.Bool:
		shown = fmt.Sprint(v)
	default:
		c.err = fmt.Errorf("the card's %q is a %T: give With a string or a number", label, value)
	}
	if c.rows = append(slices.Clip(c.rows), stream.CardRow{Label: label, Value: shown}); len(c.rows) > maxCardRows {
		c.err = fmt.Errorf("the card has more than %d rows: keep those that identify the call", maxCardRows)
	}
	return c
}

// buildCard sets the call's card, and the digest that an answer must match.
func (c *Call) buildCard(ctx context.Context) error {
	var card Card
	if c.entry.confirm != nil {
		var err error
		if card, err = guard.Get(func() (Card, error) { return c.entry.confirm(ctx, c.in) }); err != nil {
			return err
		}
	}
	if card.err != nil {
		return card.err
	}
	words := c.set.Sentences(ctx)
	c.Card = &stream.Card{
		Action: c.Name, Effect: string(c.Effect), Label: c.labels(words).Running, Title: clip.Line(words.Own(card.Title)),
		Confirm: words.Say("card.confirm"), Decline: words.Say("card.decline"),
	}
	if card.Title == "" {
		c.Card.Title = words.Say("card.title." + string(c.Effect))
	}
	// The digest is of the values before they are flattened, so that no two records share a card.
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q %q", c.Name, c.Effect, c.Input, c.Card.Title)
	for _, row := range card.rows {
		fmt.Fprintf(digest, " %q %q", row.Label, row.Value)
		c.Card.Summary = append(c.Card.Summary, stream.CardRow{Label: clip.Line(words.Own(row.Label)), Value: clip.Line(row.Value)})
	}
	c.Digest = hex.EncodeToString(digest.Sum(nil))
	return nil
}
