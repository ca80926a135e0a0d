package assistanttest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pageact/pageact/stream"
)

// A Reply is the assistant's message as the person sees it now. After an
// answer it is the whole message, from before the pause too.
type Reply struct {
	// Status is the HTTP status.
	Status int
	// Error is the sentence of a refused request or of a failed turn.
	Error string
	// Finish is "stop", "tool-calls" if the turn waits, "length",
	// "content-filter", or "other" if it was stopped. A reload has none.
	Finish string

	// Text is the words, with a blank line between steps.
	Text   string
	Rows   []stream.Row
	Tables []stream.View
	// Cards and Forms are those that still wait for an answer.
	Cards []stream.Card
	Forms []stream.Form
}

// A message is what the stock client keeps, and posts back.
type message struct {
	ID    string  `json:"id"`
	Role  string  `json:"role"`
	Parts []*part `json:"parts"`
}

type part struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`
	Text string `json:"text,omitempty"`

	Data json.RawMessage `json:"data,omitempty"`

	ToolCallID       string          `json:"toolCallId,omitempty"`
	State            string          `json:"state,omitempty"`
	Input            json.RawMessage `json:"input,omitempty"`
	ProviderExecuted bool            `json:"providerExecuted,omitempty"`
	Approval         answer          `json:"approval,omitzero"`
}

type answer struct {
	ID       string `json:"id"`
	Approved *bool  `json:"approved,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// The states of a call that waits for the person, and how its question's id starts.
const (
	stateAsked    = "approval-requested"
	stateAnswered = "approval-responded"
	cardPrefix    = "approval:"
	formPrefix    = "elicitation:"
)

// An event is one part of the stream.
type event struct {
	part
	MessageID    string `json:"messageId"`
	Delta        string `json:"delta"`
	ToolName     string `json:"toolName"`
	ApprovalID   string `json:"approvalId"`
	FinishReason string `json:"finishReason"`
	ErrorText    string `json:"errorText"`
}

// read applies a whole stream to m, and returns the event that ended it.
func (m *message) read(body string) (event, error) {
	for line := range strings.Lines(body) {
		data, ok := strings.CutPrefix(line, "data: ")
		if !ok {
			continue
		}
		var e event
		if err := json.Unmarshal([]byte(data), &e); err != nil {
			return e, fmt.Errorf("the stream has %q: %w", line, err)
		}
		if e.Type == "finish" || e.Type == "error" {
			return e, nil
		}
		if !m.apply(e) {
			return e, fmt.Errorf("the stream refers to a part that it never started: %s", data)
		}
	}
	return event{}, errors.New("the response is not a chat's stream, or was cut: is the chat's Path the assistant's?")
}

func (m *message) apply(e event) (ok bool) {
	switch {
	case e.Type == "start":
		m.ID = e.MessageID
	case e.Type == "text-start":
		m.Parts = append(m.Parts, &part{Type: "text", ID: e.ID})
	case e.Type == "text-delta":
		return m.update(func(p *part) bool { return p.Type == "text" && p.ID == e.ID }, func(p *part) { p.Text += e.Delta })
	case e.Type == "tool-input-available":
		e.Type, e.State = "tool-"+e.ToolName, "input-available"
		m.Parts = append(m.Parts, &e.part)
	case strings.HasPrefix(e.Type, "tool-"):
		return m.update(func(p *part) bool { return p.ToolCallID == e.ToolCallID }, func(p *part) {
			p.State = strings.TrimPrefix(e.Type, "tool-")
			if e.Type == "tool-approval-request" {
				p.State, p.Approval.ID = stateAsked, e.ApprovalID
			}
		})
	case strings.HasPrefix(e.Type, "data-"):
		if e.ID == "" || !m.update(func(p *part) bool { return p.Type == e.Type && p.ID == e.ID }, func(p *part) { p.Data = e.Data }) {
			m.Parts = append(m.Parts, &e.part)
		}
	}
	return true
}

// update changes the last part that matches, and reports whether one did.
func (m *message) update(matches func(*part) bool, change func(*part)) bool {
	for _, p := range slices.Backward(m.Parts) {
		if matches(p) {
			change(p)
			return true
		}
	}
	return false
}

// waiting returns the first call that waits with this kind of question.
func (m *message) waiting(prefix string) *part {
	for _, question := range m.Parts {
		if call := m.askedBy(question); call != nil && strings.HasPrefix(question.ID, prefix) {
			return call
		}
	}
	return nil
}

// askedBy returns the call of a card or form, if it still waits.
func (m *message) askedBy(question *part) *part {
	for _, p := range m.Parts {
		if p.State == stateAsked && (question.ID == cardPrefix+p.ToolCallID || question.ID == formPrefix+p.ToolCallID) {
			return p
		}
	}
	return nil
}

func (m *message) show() (reply Reply, err error) {
	reply.Status = http.StatusOK
	var words []string
	for _, p := range m.Parts {
		switch {
		case p.Type == "text":
			words = append(words, p.Text)
		case p.Type == "data-action":
			err = appendData(&reply.Rows, p)
		case p.Type == "data-view":
			err = appendData(&reply.Tables, p)
		case p.Type == "data-approval" && m.askedBy(p) != nil:
			err = appendData(&reply.Cards, p)
		case p.Type == "data-elicitation" && m.askedBy(p) != nil:
			err = appendData(&reply.Forms, p)
		}
		if err != nil {
			return reply, fmt.Errorf("a %s part: %w", p.Type, err)
		}
	}
	reply.Text = strings.Join(words, "\n\n")
	return reply, nil
}

func appendData[T any](list *[]T, p *part) error {
	var data T
	err := json.Unmarshal(p.Data, &data)
	*list = append(*list, data)
	return err
}
