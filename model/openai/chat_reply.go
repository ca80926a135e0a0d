package openai

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/model"
	"github.com/pageact/pageact/model/internal/wire"
)

// chat is one attempt at a step on the Chat Completions wire.
type chat struct {
	server *server
	finish model.Finish
	calls  calls

	reasoning   wire.Text // reasoning_content, which DeepSeek wants back
	details     details   // reasoning_details, which OpenRouter wants back
	unused      wire.Text // reasoning, which nobody needs
	stepContent string    // extra_content outside any call, from Gemini
}

// news counts what a chunk adds. If that is one piece of text, the chunks
// after it likely differ in that alone.
type news struct {
	count  int
	target *wire.Text
	value  gjson.Result
}

func (n *news) add(s *wire.Stream, t *wire.Text, value gjson.Result) {
	if s.Add(t, value) {
		n.count++
		n.target, n.value = t, value
	}
}

// other notes something that must not be taken for a plain delta.
func (n *news) other() { n.count += 2 }

var envelope = []string{"id", "object", "created", "model", "provider", "service_tier", "system_fingerprint"}

// A chunk is the fields of an event that are read. They are gathered first,
// and not handled in nested loops, whose frames would double a stream's stack.
type chunk struct {
	first          gjson.Result // the first key that is not the same in every chunk
	choices, usage gjson.Result
	delta          gjson.Result
	reason         string
	failed         bool
}

func (k *chunk) field(key, value gjson.Result) bool {
	if k.first.Index == 0 && !slices.Contains(envelope, key.Str) {
		k.first = key
	}
	switch key.Str {
	case "error":
		k.failed = k.failed || value.IsObject() || value.Str != ""
	case "object":
		k.failed = k.failed || value.Str == "error" // vLLM and Mistral
	case "usage":
		k.usage = value
	case "choices":
		k.choices = value
	}
	return true
}

// choice reads the first choice. Others are alternatives that Extra asked for.
func (k *chunk) choice() (choice gjson.Result) {
	for _, choice = range elements(k.choices) {
		break
	}
	for key, value := range choice.ForEach {
		switch key.Str {
		case "index":
			if value.Num != 0 {
				return gjson.Result{}
			}
		case "error":
			k.failed = value.IsObject()
		case "delta":
			k.delta = value
		case "finish_reason":
			k.reason = value.Str
		}
	}
	return choice
}

func (c *chat) Event(s *wire.Stream, event gjson.Result) error {
	var k chunk
	if event.ForEach(k.field); k.usage.IsObject() {
		s.Usage = readUsage(k.usage, "prompt", "completion")
	}
	if k.failed {
		return wire.Failure(event)
	}
	choice := k.choice()
	if !choice.IsObject() {
		return nil
	} else if k.failed {
		return wire.Failure(choice)
	}
	var n news
	if err := c.delta(s, &n, k.delta); err != nil {
		return err
	}
	if n.count == 1 {
		s.Expect(n.target, event, n.value)
	}
	s.Skip(event, k.first)
	return c.stop(s, k.reason)
}

func (c *chat) stop(s *wire.Stream, reason string) error {
	s.EndsAtDone = true // some servers give no reason
	s.Ended = s.Ended || reason != ""
	switch reason = strings.ToLower(reason); {
	case reason == "":
	case reason == "length", reason == "model_length", reason == "max_tokens":
		c.finish = model.Length
	case strings.Contains(reason, "filter"), reason == "safety", reason == "refusal", reason == "sensitive":
		c.finish = model.ContentFilter
	case strings.Contains(reason, "error"), strings.Contains(reason, "malformed"), reason == "abort", reason == "insufficient_system_resource":
		return errors.New("the provider gave up on the step")
	}
	return nil
}

func (c *chat) delta(s *wire.Stream, n *news, delta gjson.Result) error {
	for key, value := range delta.ForEach {
		var err error
		switch key.Str {
		case "content", "refusal":
			n.add(s, &s.Words, value)
			for _, part := range elements(value) {
				if part.Get("type").Str == "text" {
					n.add(s, &s.Words, part.Get("text"))
				}
			}
		case "reasoning_content":
			n.add(s, &c.reasoning, value)
		case "reasoning":
			c.unused.Set("")
			n.add(s, &c.unused, value)
		case "reasoning_details":
			for _, detail := range elements(value) {
				n.other()
				err = cmp.Or(err, c.details.add(s, detail))
			}
		case "extra_content":
			if value.Get("google.thought_signature").Exists() {
				c.stepContent = value.Raw
			}
		case "tool_calls":
			for _, fragment := range elements(value) {
				err = cmp.Or(err, c.calls.add(s, n, fragment))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// elements ranges over an array, and over nothing else.
func elements(value gjson.Result) func(func(_, element gjson.Result) bool) {
	return func(yield func(_, element gjson.Result) bool) {
		if value.IsArray() {
			value.ForEach(yield)
		}
	}
}

func (c *chat) End(*wire.Stream) (model.Reply, wire.Parts) {
	reply := model.Reply{Finish: c.finish}
	var parts wire.Parts
	if c.reasoning.Len() > 0 {
		parts.AddItem(`,"reasoning_content":` + wire.Quote(c.reasoning.String()))
	}
	if len(c.details) > 0 {
		parts.AddItem(`,"reasoning_details":` + c.details.String())
	}
	wanted := parts != nil
	for i, call := range c.calls {
		reply.Calls = append(reply.Calls, conversation.Call{ProviderID: call.id, Name: call.name, Arguments: call.arguments.String()})
		if i == 0 {
			call.extraContent = cmp.Or(call.extraContent, c.stepContent)
		}
		if call.extraContent == "" {
			parts.AddCall("")
		} else {
			parts.AddCall(`,"extra_content":` + call.extraContent)
			wanted = true
		}
	}
	if !wanted {
		return reply, nil
	}
	return reply, parts
}
