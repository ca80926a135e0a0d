// Package standin takes a language model's place, so that the examples run with
// no key. It matches the person's words against regular expressions.
package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/model"
)

// A Rule answers one kind of request.
type Rule struct {
	pattern *regexp.Regexp
	reply   func(t *Turn, groups []string) string
}

// On makes a rule. The pattern must match all of the person's words, in any
// case, without their courtesies and final punctuation. Reply is given its
// groups, from the first, and returns what to say.
//
// Reply runs again from its start after each call, so it must depend only on t.
func On(pattern string, reply func(t *Turn, groups []string) string) Rule {
	return Rule{regexp.MustCompile(`(?i)^(?:` + pattern + `)$`), reply}
}

// A Model follows the first rule that matches, or else says Help.
type Model struct {
	Rules []Rule
	Help  string
}

// Step implements [model.Model].
func (m Model) Step(_ context.Context, req *model.Request, text func([]byte)) (model.Reply, error) {
	t := &Turn{note: req.Note}
	var words string
	for _, message := range req.Messages {
		if message.Role == conversation.User {
			words, t.earlier, t.made = message.Text, append(t.earlier, t.made...), nil
		}
		for _, call := range message.Calls {
			made := Call{Name: call.Name, Arguments: call.Arguments}
			if err := json.Unmarshal([]byte(call.Result), &made.Result); err != nil {
				return model.Reply{}, err
			}
			t.made = append(t.made, made)
		}
	}

	say := m.follow(t, bare(words))
	switch {
	case t.err != nil:
		return model.Reply{}, t.err
	case t.seen < len(t.made): // a regenerated reply, on a page that its own writes have changed
		say = explain(t.made[len(t.made)-1].Result)
	case t.next != nil && req.WordsOnly:
		say = "That is more than I can do at once, so I have not finished it."
	case t.next != nil:
		return model.Reply{Model: "stand-in", Calls: []conversation.Call{*t.next}}, nil
	}
	for word := range strings.SplitAfterSeq(strings.TrimSpace(say+"\n\n"+t.setback), " ") {
		if word != "" {
			text([]byte(word))
		}
	}
	return model.Reply{Model: "stand-in"}, nil
}

func (m Model) follow(t *Turn, words string) string {
	for _, rule := range m.Rules {
		if match := rule.pattern.FindStringSubmatch(words); match != nil {
			return rule.reply(t, match[1:])
		}
	}
	return m.Help
}

// A Turn is what a rule knows, and how it calls actions.
type Turn struct {
	note          string
	earlier, made []Call
	// seen counts the calls in made that the rule has asked for again.
	seen    int
	next    *conversation.Call
	setback string
	err     error
}

// A Call is one that has ended.
type Call struct {
	Name, Arguments string
	Result          action.Result
}

// Call calls an action. If that is done, it decodes the output into out, unless
// nil, and returns true. Otherwise the rule should return what it has to say so
// far, or "": the call is then made, or the person is told why it was not done.
func (t *Turn) Call(name string, arguments, out any) bool {
	var data []byte
	if data, t.err = json.Marshal(arguments); t.err != nil {
		return false
	}
	if t.seen == len(t.made) || t.made[t.seen].Name != name || t.made[t.seen].Arguments != string(data) {
		t.next = &conversation.Call{Name: name, Arguments: string(data)}
		return false
	}
	result := t.made[t.seen].Result
	t.seen++
	if result.Status != action.Done {
		t.setback = explain(result)
		return false
	}
	if out != nil {
		t.err = json.Unmarshal(result.Output, out)
	}
	return t.err == nil
}

// Earlier returns the calls of earlier turns, newest first.
func (t *Turn) Earlier() []Call {
	calls := slices.Clone(t.earlier)
	slices.Reverse(calls)
	return calls
}

// A Record is one that the model was shown with the person's words.
type Record struct {
	ID     string
	Fields map[string]any
}

// Records returns those of a region, or false if the model was not shown it.
func (t *Turn) Records(region string) (records []Record, shown bool) {
	_, listing, shown := strings.Cut(t.note, "\nRecords in region \""+region+`"`)
	for _, line := range strings.Split(listing, "\n")[1:] {
		var record Record
		if json.Unmarshal([]byte(line), &record) != nil {
			break
		}
		records = append(records, record)
	}
	return records, shown
}

func explain(result action.Result) string {
	switch {
	case result.Status == action.Done:
		return cmp.Or(result.Verified, "That is done") + "."
	case result.Code == action.CodeDeclined:
		return "You declined, so I changed nothing."
	case len(result.Fields) > 0:
		said := "I could not do that:\n"
		for _, field := range slices.Sorted(maps.Keys(result.Fields)) {
			said += "\n- " + Escape(field+": "+result.Fields[field])
		}
		return said
	case result.Ran == action.No:
		return "I could not do that. " + Escape(result.Message)
	}
	return Escape(result.Message)
}
