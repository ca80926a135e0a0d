package turn

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/guard"
)

var (
	errDeadline = errors.New("the turn passed its time limit")
	errLapsed   = errors.New("the turn's lease lapsed: the store was away, or the process stood still")
)

func (t *Turn) keepEvery() time.Duration { return min(time.Second, t.engine.Limits.Lease/4) }

// keep runs about once a second. It renews the lease, saves the words so far
// and reads the Stop flag, which is all that another replica needs.
func (t *Turn) keep() {
	if late := time.Since(t.deadline); late > grace {
		t.end(conversation.Failed, errDeadline)
		return
	} else if late >= 0 {
		t.abort(errDeadline)
	}
	_ = t.save(t.saveOnce) // the next round tries again
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended {
		t.keeper.Reset(t.keepEvery())
	}
}

// takeChange returns copies of the messages that the store may lack. The
// turn's mutex is held.
func (t *Turn) takeChange() conversation.Change {
	var change conversation.Change
	if t.unsaved == 0 {
		return change
	}
	change.Horizon = t.messages[0].Seq
	for _, m := range t.messages[t.unsaved-t.messages[0].Seq:] {
		change.Messages = append(change.Messages, m.Clone())
	}
	if len(t.text) > 0 {
		lastOf(change.Messages).Text = string(t.text)
	}
	t.unsaved = 0
	return change
}

// save stores what is unsaved through write, and acts on what the store says.
func (t *Turn) save(write func(conversation.Change) (stop bool, err error)) error {
	t.saving <- struct{}{}
	defer func() { <-t.saving }()
	t.mu.Lock()
	if t.ended {
		t.mu.Unlock()
		return conversation.ErrLeaseLost
	}
	change := t.takeChange()
	t.mu.Unlock()

	stop, err := write(change)
	switch {
	case errors.Is(err, conversation.ErrLeaseLost):
		t.halt(err)
	case stop:
		t.Stop()
	}
	if err != nil && len(change.Messages) > 0 {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.unsaved = change.Messages[0].Seq
	}
	return err
}

// commit saves, and halts the turn if it cannot: nothing may run unrecorded.
func (t *Turn) commit() {
	if err := t.save(t.persist); err != nil {
		t.halt(err)
	}
}

// saveOnce halts a turn whose lease may have lapsed meanwhile. Others then saw
// it as failed, and its calls as not run, so it must start nothing more.
func (t *Turn) saveOnce(change conversation.Change) (stop bool, err error) {
	began := time.Now()
	t.saves++
	change.Number = t.saves
	// One dead connection must leave time to renew the lease on another.
	patience := t.lease.TTL / 3
	if t.retrying {
		patience = t.lease.TTL
	}
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	stop, err = guard.Get(func() (bool, error) { return t.engine.Store.Save(ctx, t.lease, change) })
	if t.retrying = err != nil; err == nil {
		if time.Since(t.renewed) >= t.lease.TTL {
			t.halt(errLapsed)
		}
		t.renewed = began
	}
	return stop, err
}

// persist tries for the length of a lease, which rides out a database's restart.
func (t *Turn) persist(change conversation.Change) (stop bool, err error) {
	if stop, err = t.saveOnce(change); err == nil || errors.Is(err, conversation.ErrLeaseLost) {
		return stop, err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 20*time.Millisecond, time.Second
	return backoff.Retry(t.ctx, func() (bool, error) {
		stop, err := t.saveOnce(change)
		if errors.Is(err, conversation.ErrLeaseLost) {
			err = backoff.Permanent(err)
		}
		return stop, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(t.lease.TTL))
}

// isStored reports whether the write that ended the turn with last was made
// after all. If its answer was lost, the next try found the lease freed.
func (t *Turn) isStored(last *conversation.Message, saveErr error) bool {
	if !errors.Is(saveErr, conversation.ErrLeaseLost) {
		return false
	}
	ctx, cancel := context.WithTimeout(t.ctx, t.lease.TTL)
	defer cancel()
	query := conversation.Query{Thread: t.lease.Thread, Before: last.Seq + 1, Limit: 1}
	snapshot, err := guard.Get(func() (conversation.Snapshot, error) {
		return t.engine.Store.Load(ctx, t.engine.Actions.Owner(ctx), query)
	})
	stored, _ := json.Marshal(snapshot.Messages)
	sent, _ := json.Marshal([]*conversation.Message{last})
	return err == nil && bytes.Equal(stored, sent)
}

// unconfirmed returns what to show of a last message that may not be stored.
// If it is, its waiting calls can still run, so no row says that they did not.
func (t *Turn) unconfirmed(last *conversation.Message) *conversation.Message {
	shown := t.engine.repaired(t.ctx, last)
	shown.End = conversation.Failed
	for i := range last.Calls {
		if last.Calls[i].Row == nil {
			shown.Calls[i].Row = nil
		}
	}
	return shown
}
