package turn

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/clip"
)

const (
	titleLength = 60
	// earlierMessages is how much history is loaded for a turn behind the horizon.
	earlierMessages = 200
)

// A Message is the person's words, new or sent again.
type Message struct {
	Thread, ID, Text string
	Regenerate       bool
	Page             Page
	// Unattended is set when nobody reads the stream, so a retry needs a Relay.
	Unattended bool
	// Admit is asked once it is certain that the model will be called. It may
	// refuse, or give files for the message.
	Admit func() ([]conversation.File, error)
}

// Send starts the turn of m, or if m is a retry, gives the turn that it had.
func (e *Engine) Send(ctx context.Context, m Message) (*Reply, error) {
	snapshot, err := e.loadAround(ctx, m)
	if err != nil {
		return nil, err
	}
	if isRetry(snapshot, m) {
		return e.follow(snapshot, snapshot.Found, m.Unattended), nil
	}
	if snapshot.Thread.Running {
		return nil, conversation.ErrBusy
	}
	if e.isClosing() { // before Admit spends a quota
		return nil, ErrShutdown
	}
	plan, err := e.plan(ctx, snapshot, m)
	if err != nil {
		return nil, err
	}
	reply, err := e.begin(ctx, snapshot.Thread, plan, m.Page)
	if err == nil && len(snapshot.Messages) > 0 {
		e.auditAbandoned(ctx, lastOf(snapshot.Messages).Calls, false)
	}
	if errors.Is(err, conversation.ErrBusy) { // the winner of the race may be this same message
		if snapshot, again := e.loadAround(ctx, m); again == nil && isRetry(snapshot, m) {
			return e.follow(snapshot, snapshot.Found, m.Unattended), nil
		}
	}
	return reply, err
}

// loadAround loads whole turns up to the end of the thread, including m's own.
func (e *Engine) loadAround(ctx context.Context, m Message) (conversation.Snapshot, error) {
	owner := e.Actions.Owner(ctx)
	snapshot, err := e.Store.Load(ctx, owner, conversation.Query{Thread: m.Thread, Find: m.ID})
	if err != nil || snapshot.Found == 0 || snapshot.Found >= snapshot.Messages[0].Seq {
		return snapshot, err
	}
	limit := lastOf(snapshot.Messages).Seq - snapshot.Found + earlierMessages
	snapshot, err = e.Store.Load(ctx, owner, conversation.Query{Thread: snapshot.Thread.ID, Find: m.ID, Limit: limit})
	if snapshot.Messages = wholeTurns(snapshot.Messages); err == nil && snapshot.Found != 0 && turnAt(snapshot.Messages, snapshot.Found) == nil {
		err = conversation.ErrBusy // it grew in between
	}
	return snapshot, err
}

// isRetry reports whether m only asks again for a reply that it has, or is getting.
func isRetry(snapshot conversation.Snapshot, m Message) bool {
	turn := turnAt(snapshot.Messages, snapshot.Found)
	if turn == nil || m.Regenerate || turn[0].Text != m.Text {
		return false
	}
	last := lastOf(turn)
	failed := last.End == conversation.Failed || last.End == "" && !snapshot.Thread.Running
	return !failed || last != lastOf(snapshot.Messages) || slices.ContainsFunc(turn, wrote)
}

// A plan is the history that a turn starts from.
type plan struct {
	messages []*conversation.Message
	// first is the Seq of the turn's words, and changed that of the oldest
	// message that differs from the stored one.
	first, changed int
	// replaces is set if stored messages after these are to go.
	replaces bool
	answers  map[string]*answered
	setup    *conversation.Setup
}

func (e *Engine) plan(ctx context.Context, snapshot conversation.Snapshot, m Message) (plan, error) {
	history := slices.Clone(snapshot.Messages)
	words := &conversation.Message{Seq: 1, Role: conversation.User, ID: m.ID, Text: m.Text, ReplyID: rand.Text(), At: time.Now().UTC()}
	changed := 0
	if len(history) > 0 {
		last := lastOf(history)
		words.Seq = last.Seq + 1
		if last.End == "" || last.End == conversation.Paused {
			history[len(history)-1], changed = e.repaired(ctx, last), last.Seq
		}
	}

	var kept []*conversation.Message
	if turn := turnAt(history, snapshot.Found); turn != nil {
		at := snapshot.Found - history[0].Seq
		for i, message := range turn {
			if wrote(message) && turn[0].Text == m.Text {
				kept = turn[:i+1]
			}
		}
		if slices.ContainsFunc(history[at+len(kept):], wrote) {
			return plan{}, ErrWrote
		}
		history, words.Seq, words.Files = history[:at+len(kept)], turn[0].Seq, turn[0].Files
	}
	files, err := m.Admit()
	if err != nil {
		return plan{}, err
	}
	if kept != nil {
		last := lastOf(kept).Clone()
		last.End, history[len(history)-1] = "", last
		return plan{messages: history, first: words.Seq, changed: last.Seq, replaces: true}, nil
	}
	if files != nil {
		words.Files = files
	}
	if changed == 0 || changed > words.Seq {
		changed = words.Seq
	}
	return plan{messages: append(history, words), first: words.Seq, changed: changed, replaces: snapshot.Found != 0}, nil
}

// begin takes the lease and stores the plan, in one step.
func (e *Engine) begin(ctx context.Context, thread conversation.Thread, p plan, page Page) (*Reply, error) {
	if !e.enter() {
		return nil, ErrShutdown
	}
	t := &Turn{engine: e, messages: p.messages, first: p.first, unsaved: p.changed, answers: p.answers, setup: p.setup, page: page}
	change := t.takeChange()
	words := t.own()[0]
	if p.setup == nil {
		t.trim(e.Limits.HistoryTokens, e.Limits.HistoryTokens*3/4)
	}
	change.Truncate, change.Horizon = p.replaces, t.messages[0].Seq
	if thread.Title == "" {
		change.Title = clip.Runes(strings.Join(strings.Fields(clip.Line(words.Text)), " "), titleLength)
	}

	// A tab that closes now must not leave a lease that nobody holds.
	ctx = context.WithoutCancel(ctx)
	bounded, cancel := context.WithTimeout(ctx, e.Limits.Lease)
	defer cancel()
	var err error
	t.renewed = time.Now()
	if t.lease, err = e.Store.Begin(bounded, e.Actions.Owner(ctx), thread, e.Limits.Lease, change); err != nil {
		e.active.Done()
		return nil, err
	}
	t.open(ctx)
	return &Reply{Thread: t.lease.Thread, Log: &t.log, Turn: t}, nil
}
