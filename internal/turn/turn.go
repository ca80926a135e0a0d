package turn

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/guard"
	"github.com/pageact/pageact/internal/text"
	"github.com/pageact/pageact/model"
	"github.com/pageact/pageact/stream"
	"github.com/pageact/pageact/transcript"
)

var errStopped = errors.New("the person stopped the turn")

// A Turn is a reply in the making, under its thread's lease.
type Turn struct {
	engine  *Engine
	lease   conversation.Lease
	replyID string
	page    Page
	words   text.Printer
	log     stream.Log

	// ctx has the request's values, and is never done.
	ctx context.Context
	// live is done once nothing more may start: it cancels the model and Reads.
	live context.Context
	halt context.CancelCauseFunc
	// writing is done only at the deadline or in a shutdown.
	writing      context.Context
	cancelWrites context.CancelCauseFunc
	endSpan      func(conversation.Span)
	deadline     time.Time

	// Only the goroutine in Run uses these.
	setup       *conversation.Setup
	tools       []model.Tool
	unavailable []action.Unavailable
	shortened   bool

	// saving keeps the store's writes in order. It is taken before mu, and is
	// a channel so that tests' fake clocks move while one write waits for another.
	saving chan struct{}
	// saves, which saving guards, counts the writes that were tried, and renewed
	// is when the last one that was made began.
	saves    int
	renewed  time.Time
	retrying bool

	// Only the goroutine in Run changes what mu guards, bar a call's own
	// entry, so it may read without the lock.
	mu sync.Mutex
	// messages are what the model is sent. From Seq first on they are this turn's.
	messages []*conversation.Message
	first    int
	// unsaved is the Seq of the oldest message that the store lacks, or 0.
	unsaved int
	// text is the words of the step that is streaming.
	text    []byte
	teller  transcript.Teller
	answers map[string]*answered
	keeper  *time.Timer
	spent   conversation.Summary
	ended   bool
}

// open starts the turn's clock and its stream.
func (t *Turn) open(ctx context.Context) {
	e := t.engine
	ctx = e.Actions.WithPage(ctx, t.page.URL)
	t.ctx, t.endSpan = e.span(ctx, conversation.Span{Kind: conversation.TurnSpan, Thread: t.lease.Thread})
	t.live, t.halt = context.WithCancelCause(t.ctx)
	t.writing, t.cancelWrites = context.WithCancelCause(t.ctx)
	t.words, t.replyID, t.deadline = e.Actions.Sentences(ctx), t.own()[0].ReplyID, time.Now().Add(e.Limits.Turn)

	t.teller.Log, t.saving = &t.log, make(chan struct{}, 1)
	t.log.Start(t.replyID)
	if t.answers != nil {
		t.log.For(stream.Resumers)
	}
	for _, step := range t.own() {
		t.teller.Step(step)
	}
	if t.answers != nil {
		t.log.For(stream.Starter)
		t.log.StartStep()
		t.log.For(stream.Everyone)
	}
	t.mu.Lock()
	t.keeper = time.AfterFunc(t.keepEvery(), t.keep)
	t.mu.Unlock()
	e.register(t)
}

// own returns this turn's messages.
func (t *Turn) own() []*conversation.Message { return t.messages[t.first-t.messages[0].Seq:] }

// Stop cancels the model's request and any Read, and lets nothing more start.
func (t *Turn) Stop() { t.halt(errStopped) }

func (t *Turn) abort(cause error) {
	t.halt(cause)
	t.cancelWrites(cause)
}

// Run takes the turn to its end or its next pause. Call it once.
func (t *Turn) Run() conversation.Summary {
	return t.conclude(guard.Get(t.loop))
}

func (t *Turn) conclude(outcome conversation.Outcome, err error) conversation.Summary {
	if cause := context.Cause(t.live); err != nil && cause != nil {
		err = cause
	}
	switch {
	case errors.Is(err, errStopped):
		outcome, err = conversation.Stopped, nil
	case err != nil:
		outcome = conversation.Failed
	}
	return t.end(outcome, err)
}

func (t *Turn) loop() (conversation.Outcome, error) {
	if err := t.prepare(); err != nil {
		return "", err
	}
	for {
		step := lastOf(t.messages)
		paused := t.runCalls(step)
		if err := t.live.Err(); err != nil {
			return "", err
		}
		if paused {
			return conversation.Paused, nil
		}
		if wrote(step) {
			t.offerMore()
		}
		if more, err := t.step(); err != nil || !more {
			return conversation.Completed, err
		}
	}
}

// update changes the newest message, and streams the change. It does nothing
// if the turn was settled while a callback held it up.
func (t *Turn) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return
	}
	change()
	last := lastOf(t.messages)
	t.unsaved = cmp.Or(t.unsaved, last.Seq)
	t.teller.Step(last)
}

// end settles the turn, frees its lease, and only then closes its streams. It
// works on copies, since a callback that hangs may still return to the loop.
func (t *Turn) end(outcome conversation.Outcome, err error) conversation.Summary {
	e := t.engine
	t.saving <- struct{}{}
	t.mu.Lock()
	if t.ended {
		t.mu.Unlock()
		<-t.saving
		return conversation.Summary{Thread: t.lease.Thread, ReplyID: t.replyID, Outcome: conversation.Failed, Err: err}
	}
	t.ended = true
	t.keeper.Stop()
	t.unsaved = cmp.Or(t.unsaved, lastOf(t.messages).Seq)
	change, turn, spent := t.takeChange(), slices.Clone(t.own()), t.spent
	t.mu.Unlock()
	defer e.leave(t)

	last := lastOf(change.Messages)
	var left []conversation.Call
	if last.End = outcome; outcome == conversation.Paused {
		last.Setup = t.setup
	} else {
		last, left = e.repaired(t.ctx, last), last.Calls
	}
	change.Messages[len(change.Messages)-1], change.Release = last, true
	if _, saveErr := t.persist(change); saveErr != nil && !t.isStored(last, saveErr) {
		last, left, err = t.unconfirmed(last), nil, errors.Join(err, saveErr)
	}
	<-t.saving
	t.abort(context.Canceled)
	e.auditAbandoned(t.ctx, left, true)
	if err != nil || t.teller.Err != nil {
		e.Actions.Logger().ErrorContext(t.ctx, "pageact: a turn failed", "thread", t.lease.Thread, "error", errors.Join(err, t.teller.Err))
	}

	turn[len(turn)-1] = last
	summary := summarize(t.lease.Thread, turn)
	summary.Usage, summary.Steps, summary.Model, summary.Err = spent.Usage, spent.Steps, spent.Model, err
	t.closeStream(last, summary)
	return summary
}

func (t *Turn) closeStream(last *conversation.Message, summary conversation.Summary) {
	t.teller.Step(last)
	t.mu.Lock()
	for _, callID := range slices.Collect(maps.Keys(t.answers)) {
		t.acknowledge(callID, false)
	}
	t.mu.Unlock()
	t.teller.Questions(last)
	t.sendPageCall(last)
	var failure string
	if last.End == conversation.Failed {
		failure = t.words.Say("chat.failed")
	}
	t.teller.End(last, failure, func() {
		if t.engine.After != nil {
			t.engine.hook(t.ctx, "AfterTurn", func() (err error) {
				for _, part := range t.engine.After(t.ctx, summary) {
					err = errors.Join(err, t.log.Custom(part))
				}
				return err
			})
		}
		t.endSpan(conversation.Span{Name: summary.Model, Outcome: summary.Outcome, Usage: summary.Usage, Err: summary.Err})
	})
}
