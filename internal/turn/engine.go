// Package turn is the assistant's loop: the lease, the model's steps, their
// calls, pausing, resuming and recovery. It knows nothing of HTTP.
package turn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/guard"
	"github.com/pageact/pageact/model"
	"github.com/pageact/pageact/stream"
)

// Why a request starts no turn, beside the errors of package conversation.
var (
	ErrWrote    = errors.New("assistant: that turn may have changed something, so it cannot be replaced")
	ErrShutdown = errors.New("assistant: shutting down")
)

// Limits are all set.
type Limits struct {
	Steps, Calls, Waiting                   int
	HistoryTokens, OutputTokens, TurnTokens int
	Turn, Lease, Answer                     time.Duration
}

// An Engine runs the turns of one assistant. Its hooks may be nil.
type Engine struct {
	Actions         *action.Set
	Store           conversation.Store
	Model, Fallback model.Model
	Limits          Limits
	// PageActions names the browser's actions that the model may call.
	PageActions []string

	Instructions func(context.Context) (string, error)
	After        func(context.Context, conversation.Summary) []stream.Data
	Trace        func(context.Context, conversation.Span) (context.Context, func(conversation.Span))
	Inspect      func(context.Context, Inspection)

	mu      sync.Mutex
	running map[string]*Turn // by thread
	closing bool
	active  sync.WaitGroup // turns, from before they take a lease
}

// An Inspection is one step as the model saw it. It is good until the hook returns.
type Inspection struct {
	ReplyID     string
	Request     *model.Request
	Unavailable []action.Unavailable
	Text        string
	Reply       model.Reply
	Failed      bool
	Took        time.Duration
}

// grace is how long a cancelled turn has to end by itself before it is settled
// without the callback that holds it up.
const grace = time.Second

// Shutdown refuses new turns and waits for the running ones. Once ctx is done
// it interrupts and settles the rest, and returns ctx's error.
func (e *Engine) Shutdown(ctx context.Context) error {
	e.mu.Lock()
	e.closing = true
	e.mu.Unlock()
	idle := make(chan struct{})
	go func() {
		e.active.Wait()
		close(idle)
	}()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
	}
	// After a lease, a store or a hook that hangs has nothing left to hold up.
	for giveUp := time.Now().Add(grace + e.Limits.Lease); time.Now().Before(giveUp); { // a turn that was taking its lease is met on a later round
		e.mu.Lock()
		turns := slices.Collect(maps.Values(e.running))
		e.mu.Unlock()
		for _, t := range turns {
			t.abort(ErrShutdown)
		}
		select {
		case <-idle:
			return ctx.Err()
		case <-time.After(grace):
		}
		for _, t := range turns {
			go t.end(conversation.Failed, ErrShutdown)
		}
	}
	return ctx.Err()
}

// enter counts a turn in, unless the engine is shutting down.
func (e *Engine) enter() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closing {
		e.active.Add(1)
	}
	return !e.closing
}

func (e *Engine) isClosing() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.closing
}

func (e *Engine) register(t *Turn) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.running == nil {
		e.running = map[string]*Turn{}
	}
	if lapsed := e.running[t.lease.Thread]; lapsed != nil {
		lapsed.halt(conversation.ErrLeaseLost)
	}
	e.running[t.lease.Thread] = t
}

func (e *Engine) leave(t *Turn) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.running[t.lease.Thread] == t {
		delete(e.running, t.lease.Thread)
	}
	e.active.Done()
}

func (e *Engine) local(thread string) *Turn {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.running[thread]
}

// Stop stops the turn that runs in one of the caller's threads, on any replica.
func (e *Engine) Stop(ctx context.Context, thread string) error {
	owner := e.Actions.Owner(ctx)
	snapshot, err := e.Store.Load(ctx, owner, conversation.Query{Thread: thread, Limit: 1})
	if err != nil || snapshot.Thread.ID == "" {
		return err
	}
	// The flag goes first: once the turn ends, it would stop the next one.
	if t := e.local(snapshot.Thread.ID); t != nil {
		defer t.Stop()
	}
	return e.Store.RequestStop(ctx, owner, snapshot.Thread.ID)
}

// hook runs one of the app's hooks, whose failure must not end a turn.
func (e *Engine) hook(ctx context.Context, name string, f func() error) {
	if err := guard.Do(f); err != nil {
		e.Actions.Logger().ErrorContext(ctx, "pageact: a hook failed", "hook", name, "error", err)
	}
}

// span starts a span, and returns its context and the function that ends it.
func (e *Engine) span(ctx context.Context, span conversation.Span) (context.Context, func(conversation.Span)) {
	if e.Trace == nil {
		return ctx, func(conversation.Span) {}
	}
	traced, end := ctx, func(conversation.Span) {}
	e.hook(ctx, "Trace", func() error {
		if inner, done := e.Trace(ctx, span); inner != nil && done != nil {
			traced, end = inner, done
		}
		return nil
	})
	return traced, func(ended conversation.Span) {
		ended.Kind, ended.Thread = span.Kind, span.Thread
		e.hook(ctx, "Trace", func() error { end(ended); return nil })
	}
}
