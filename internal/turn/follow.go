package turn

import (
	"context"
	"errors"
	"time"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/stream"
	"github.com/pageact/pageact/transcript"
)

// pollEvery is how often a turn on another replica is read. It saves once a second.
const pollEvery = 400 * time.Millisecond

// A Reply is a turn's stream, as one request gets it.
type Reply struct {
	Thread string
	Log    *stream.Log
	// Turn is set if this request started the turn, and must run it.
	Turn *Turn
	// Relay, if set, fills Log from the store until the turn ends or ctx is
	// done. With neither, Log is that of a turn that runs in this process.
	Relay func(context.Context) (conversation.Summary, error)
}

// Resume gives the turn that runs in one of the caller's threads, or nil.
func (e *Engine) Resume(ctx context.Context, thread string) (*Reply, error) {
	snapshot, err := e.Store.Load(ctx, e.Actions.Owner(ctx), conversation.Query{Thread: thread, Limit: e.turnLength()})
	seq := lastTurn(snapshot.Messages)
	if err != nil || !snapshot.Thread.Running || seq == 0 {
		return nil, err
	}
	return e.follow(snapshot, seq, false), nil
}

// turnLength is more messages than a turn can have.
func (e *Engine) turnLength() int { return e.Limits.Steps + 3 }

// follow gives the turn whose words have seq: live if it runs here and that
// will do, and otherwise from the store.
func (e *Engine) follow(snapshot conversation.Snapshot, seq int, fromStore bool) *Reply {
	thread, replyID := snapshot.Thread.ID, turnAt(snapshot.Messages, seq)[0].ReplyID
	if t := e.local(thread); t != nil && t.replyID == replyID && snapshot.Thread.Running && t.live.Err() == nil && !fromStore {
		return &Reply{Thread: thread, Log: &t.log}
	}
	teller := &transcript.Teller{Log: new(stream.Log)}
	teller.Log.Start(replyID)
	relay := func(ctx context.Context) (conversation.Summary, error) {
		defer teller.Log.Close()
		for {
			turn := turnAt(e.settled(ctx, snapshot), seq)
			if turn == nil || turn[0].ReplyID != replyID {
				return conversation.Summary{}, conversation.ErrBusy // it was edited away
			}
			for _, step := range turn {
				teller.Step(step)
			}
			if last := lastOf(turn); last.End != "" {
				teller.Questions(last)
				teller.End(last, e.Actions.Sentences(ctx).Say("chat.failed"), nil)
				return summarize(thread, turn), nil
			}
			if err := e.poll(ctx, &snapshot, seq); err != nil {
				return conversation.Summary{}, err
			}
		}
	}
	return &Reply{Thread: thread, Log: teller.Log, Relay: relay}
}

func (e *Engine) poll(ctx context.Context, snapshot *conversation.Snapshot, seq int) (err error) {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollEvery):
	}
	if e.isClosing() {
		return ErrShutdown
	}
	query := conversation.Query{Thread: snapshot.Thread.ID, Before: seq + e.turnLength(), Limit: e.turnLength()}
	if *snapshot, err = e.Store.Load(ctx, e.Actions.Owner(ctx), query); err != nil && !errors.Is(err, context.Canceled) {
		e.Actions.Logger().WarnContext(ctx, "pageact: a turn could not be followed", "error", err)
	}
	return err
}

// settled returns a snapshot's messages as the next turn will leave them, if
// the last one's holder has died.
func (e *Engine) settled(ctx context.Context, snapshot conversation.Snapshot) []*conversation.Message {
	messages := snapshot.Messages
	if n := len(messages); n > 0 && messages[n-1].End == "" && !snapshot.Thread.Running {
		return append(messages[:n-1:n-1], e.repaired(ctx, messages[n-1]))
	}
	return messages
}
