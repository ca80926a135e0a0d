package assistanttest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/model"
)

// A Step is a model's answer to one request. [Say], [Call], [Fail] and
// [Together] make the usual ones, and any function of this form will do.
// Used as a model, it gives that answer every time.
type Step func(ctx context.Context, req *model.Request, text func(delta []byte)) (model.Reply, error)

// Step implements [model.Model].
func (s Step) Step(ctx context.Context, req *model.Request, text func(delta []byte)) (model.Reply, error) {
	return s(ctx, req, text)
}

// Say is a step of words, with one delta for each string.
func Say(deltas ...string) Step {
	return func(_ context.Context, _ *model.Request, text func([]byte)) (model.Reply, error) {
		for _, delta := range deltas {
			if delta != "" {
				text([]byte(delta))
			}
		}
		return model.Reply{}, nil
	}
}

// Call is a step that calls an action. A string of arguments is sent as it is,
// so it can be malformed. Nil is {}, and any other value is marshalled.
func Call(name string, arguments any) Step {
	written, err := jsonOf(arguments)
	if err != nil {
		return Fail(fmt.Errorf("assistanttest: the arguments of %s: %w", name, err))
	}
	return func(context.Context, *model.Request, func([]byte)) (model.Reply, error) {
		return model.Reply{Calls: []conversation.Call{{Name: name, Arguments: written}}}, nil
	}
}

func jsonOf(value any) (string, error) {
	switch value := value.(type) {
	case nil:
		return "{}", nil
	case string:
		return value, nil
	}
	data, err := json.Marshal(value)
	return string(data), err
}

// Fail is a step in which the provider fails.
func Fail(err error) Step {
	return func(context.Context, *model.Request, func([]byte)) (model.Reply, error) { return model.Reply{}, err }
}

// Together makes one step of several: words and a call, calls in parallel, or
// words and then a failure.
func Together(steps ...Step) Step {
	return func(ctx context.Context, req *model.Request, text func([]byte)) (whole model.Reply, _ error) {
		for _, step := range steps {
			reply, err := step(ctx, req, text)
			if err != nil {
				return model.Reply{}, err
			}
			reply.Calls, reply.Usage = append(whole.Calls, reply.Calls...), whole.Usage.Plus(reply.Usage)
			whole = reply
		}
		return whole, nil
	}
}

// A Model plays a script and records what it is asked. It is safe for
// concurrent use.
type Model struct {
	mu       sync.Mutex
	steps    []Step
	played   int
	requests []*model.Request
}

// Script returns a model that answers each request with the next step. Past
// the last one it fails, as a provider would.
func Script(steps ...Step) *Model { return new(Model).Then(steps...) }

// Then adds steps to the end of the script.
func (m *Model) Then(steps ...Step) *Model {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps = append(m.steps, steps...)
	return m
}

// Step implements [model.Model].
func (m *Model) Step(ctx context.Context, req *model.Request, text func(delta []byte)) (model.Reply, error) {
	return m.next(req)(ctx, req, text)
}

func (m *Model) next(req *model.Request) Step {
	kept := *req
	kept.Tools, kept.Messages = slices.Clone(req.Tools), nil
	for _, message := range req.Messages {
		kept.Messages = append(kept.Messages, message.Clone())
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, &kept)
	if m.played == len(m.steps) {
		return Fail(fmt.Errorf("assistanttest: request %d came after the last of the script's %d steps", len(m.requests), len(m.steps)))
	}
	m.played++
	return m.steps[m.played-1]
}

// Requests returns what the model was asked, oldest first.
func (m *Model) Requests() []*model.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Results returns the result of every call in the latest request, oldest
// first: what the model has been told of its calls.
func (m *Model) Results() (results []action.Result) {
	requests := m.Requests()
	if len(requests) == 0 {
		return nil
	}
	for _, message := range requests[len(requests)-1].Messages {
		for _, call := range message.Calls {
			var result action.Result
			_ = json.Unmarshal([]byte(call.Result), &result) // the assistant wrote it from this type
			results = append(results, result)
		}
	}
	return results
}
