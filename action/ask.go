package action

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pageact/pageact/schema"
	"github.com/pageact/pageact/stream"
)

// Ask lets the chat show a form for the parameters that a model's call left
// out or got wrong. The action then runs with the person's values. The model
// learns which fields they filled, and not the values.
//
// A call is refused instead if one of those parameters is secret or nested.
type Ask struct {
	// Message heads the form.
	Message string
	// Defaults fills in the form, by parameter.
	Defaults func(context.Context) (map[string]any, error)
	// Choices lists the values that the caller may pick from, by parameter. A
	// model's value that is not among them is asked for. They bind only the
	// chat, so check the value in Authorize too.
	Choices func(context.Context) (map[string][]Choice, error)
}

// A Choice is one option in a form: a parameter's value, and its label.
type Choice = schema.Choice

func (c *Call) readOrAsk(ctx context.Context, req Request, options schema.Options) (err error) {
	ask, params := c.entry.ask, c.entry.Schema
	question := schema.Question{Fields: req.Asked}
	if ask.Choices != nil {
		if question.Choices, err = ask.Choices(ctx); err != nil {
			return err
		}
	}
	if req.Answer != nil {
		c.Input, err = params.Answer(req.Arguments, req.Answer, question, options)
	} else {
		c.Input, err = params.Normalize(req.Arguments, options)
	}
	invalid, _ := errors.AsType[*schema.Error](err)
	if err != nil && (invalid == nil || len(invalid.Fields) == 0) {
		return err
	}

	partial := req.Arguments
	if req.Answer == nil {
		if partial, question.Fields = stillNeeded(c.Input, invalid, question.Choices); len(question.Fields) == 0 {
			return err
		}
		c.Asked = union(req.Asked, question.Fields)
	} else if err == nil {
		return nil
	}
	if ask.Defaults != nil {
		defaults, err := ask.Defaults(ctx)
		if err != nil {
			return err
		}
		question.Defaults = defaults
	}
	requested, askable := params.Elicit(question, options)
	if !askable {
		if err == nil {
			err = Invalid(question.Fields[0], c.set.Sentences(ctx).Say("ask.notAChoice"))
		}
		return err
	}
	c.Input, c.Form = partial, c.newForm(ctx, requested)
	if req.Answer != nil {
		c.Form.Errors, c.Form.Values = map[string]string{}, only(req.Answer, req.Asked)
		for path, sentence := range invalid.Fields {
			c.Form.Errors[topLevel(path)] = sentence
		}
	}
	return nil
}

func (c *Call) newForm(ctx context.Context, requested []byte) *stream.Form {
	words := c.set.Sentences(ctx)
	message := words.Own(c.entry.ask.Message)
	if message == "" {
		message = words.Say("ask.message")
	}
	return &stream.Form{
		Action: c.Name,
		Params: stream.FormParams{Mode: "form", Message: message, RequestedSchema: requested},
		Labels: stream.FormLabels{Submit: words.Say("ask.submit"), Decline: words.Say("card.decline"), Cancel: words.Say("ask.cancel")},
	}
}

// stillNeeded splits a call into the parameters that stand and those to ask for.
func stillNeeded(input []byte, invalid *schema.Error, choices map[string][]Choice) (partial []byte, fields []string) {
	if invalid != nil {
		input = invalid.Partial
		for path := range invalid.Fields {
			fields = union(fields, []string{topLevel(path)})
		}
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(input, &given) != nil {
		return nil, nil
	}
	for field, options := range choices {
		if value, ok := given[field]; ok && !among(value, options) {
			delete(given, field)
			fields = union(fields, []string{field})
		}
	}
	slices.Sort(fields)
	partial, _ = marshal(given)
	return partial, fields
}

func among(value json.RawMessage, choices []Choice) bool {
	var values []json.RawMessage
	if json.Unmarshal(value, &values) != nil {
		values = []json.RawMessage{value}
	}
	return !slices.ContainsFunc(values, func(v json.RawMessage) bool {
		return !slices.ContainsFunc(choices, func(choice Choice) bool {
			offered, _ := marshal(choice.Value)
			return bytes.Equal(bytes.Trim(offered, `"`), bytes.Trim(v, `"`))
		})
	})
}

func topLevel(path string) string {
	field, _, _ := strings.Cut(path, ".")
	return field
}

// only returns the JSON object data with just the given keys.
func only(data []byte, keys []string) []byte {
	var object map[string]json.RawMessage
	_ = json.Unmarshal(data, &object) // anything but an object has no values to keep
	maps.DeleteFunc(object, func(key string, _ json.RawMessage) bool { return !slices.Contains(keys, key) })
	if len(object) == 0 {
		return nil
	}
	kept, _ := marshal(object)
	return kept
}
