package turn

import (
	"context"
	"slices"
	"time"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/approval"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/stream"
)

// Answers are what a client says to the calls that wait. It may also name
// calls that were settled long ago, which are ignored.
type Answers struct {
	Thread string
	// Person holds the answers to cards and forms, by approval id.
	Person map[string]approval.Answer
	// Page holds the JSON outputs of the page's calls, by call id. One that
	// failed has "".
	Page map[string]string
}

// An answered is a wait that this turn has claimed. It is kept in memory only,
// so that a crash cannot run it later, and the store forgets what was typed.
type answered struct {
	wait   *conversation.Wait
	answer approval.Answer
	// stale is set if the client may not hold the call: a reload leaves it out.
	stale bool
	// pageResult is the page's own answer.
	pageResult *action.Result
}

// Answer goes on with the paused turn. Taking the lease is what claims its
// waiting calls, so of answers that race, one goes on.
func (e *Engine) Answer(ctx context.Context, a Answers) (*Reply, error) {
	if len(a.Person) > 0 && len(a.Page) == 0 && !action.CallerOf(ctx).IsSession() {
		return nil, approval.ErrNotSession
	}
	snapshot, err := e.Store.Load(ctx, e.Actions.Owner(ctx), conversation.Query{Thread: a.Thread})
	if err != nil {
		return nil, err
	}
	if len(snapshot.Messages) == 0 || lastOf(snapshot.Messages).End != conversation.Paused {
		return nil, approval.ErrNotWaiting
	}
	step := lastOf(snapshot.Messages).Clone()
	p := plan{messages: slices.Clone(snapshot.Messages), first: lastTurn(snapshot.Messages), changed: step.Seq, setup: step.Setup}
	p.messages[len(p.messages)-1], step.End, step.Setup = step, "", nil
	if p.answers, err = e.claim(ctx, step, a); err != nil {
		return nil, err
	}
	return e.begin(ctx, snapshot.Thread, p, Page{URL: p.setup.Page})
}

// claim takes step's calls out of waiting, if a answers any of them in time.
func (e *Engine) claim(ctx context.Context, step *conversation.Message, a Answers) (map[string]*answered, error) {
	claimed, timely := map[string]*answered{}, false
	for i := range step.Calls {
		call := &step.Calls[i]
		w := call.Wait
		if w == nil {
			continue
		}
		claim, given := &answered{wait: w}, false
		if isPageCall(w) {
			var output string
			output, given = a.Page[w.CallID]
			claim.pageResult = new(e.pageResult(ctx, output))
			call.State = conversation.Started
		} else {
			if claim.answer, given = a.Person[w.ID]; given && !action.CallerOf(ctx).IsSession() {
				return nil, approval.ErrNotSession
			}
			call.State = conversation.Pending
		}
		claim.stale = !given
		timely = timely || given && time.Now().Before(w.Expires)
		claimed[call.ID], call.Wait = claim, nil
	}
	if !timely {
		return nil, approval.ErrNotWaiting
	}
	for _, claim := range claimed {
		claim.stale = claim.stale && !approval.Stands(ctx, e.Actions, claim.wait)
	}
	return claimed, nil
}

// acknowledge tells the client that answered a call that it is settled, or it
// would send that answer again. Only that client holds the call. The turn's
// mutex is held.
func (t *Turn) acknowledge(callID string, done bool) {
	claim := t.answers[callID]
	delete(t.answers, callID)
	if claim == nil || claim.stale {
		return
	}
	t.log.For(stream.Starter)
	defer t.log.For(stream.Everyone)
	switch {
	case claim.pageResult == nil && !claim.answer.Approved:
		t.log.SettleDenied(claim.wait.CallID)
	case claim.pageResult != nil || done:
		t.log.Settle(claim.wait.CallID)
	default:
		t.log.SettleError(claim.wait.CallID, t.words.Say("chat.notDone"))
	}
}
