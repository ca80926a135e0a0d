package turn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"sync"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/approval"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/proof"
)

// A job is a stored call and its way through the pipeline.
type job struct {
	stored *conversation.Call
	call   *action.Call
	digest string
}

// runCalls takes a step's calls in order, and reports whether any now waits.
//
// Reads in a row run together. Once a call waits, later ones that need no
// answer are left until it is answered, so that writes keep their order.
func (t *Turn) runCalls(step *conversation.Message) (paused bool) {
	limits := &t.engine.Limits
	var reads []job
	waiting := 0
	for i := range step.Calls {
		stored := &step.Calls[i]
		if stored.State == conversation.Settled {
			continue
		}
		if i >= limits.Calls {
			t.refuse(stored, t.result(action.CodeRefused, "model.tooManyCalls", "max", strconv.Itoa(limits.Calls)))
			continue
		}
		if info := t.engine.Actions.Lookup(stored.Name); info == nil || info.Effect != action.Read {
			reads = t.runTogether(reads)
		}
		if t.live.Err() != nil {
			break
		}
		claim := t.claimOf(stored)
		if tool := t.pageTool(stored.Name); tool != nil {
			if waiting == 0 && t.advancePageCall(stored, tool, claim) {
				return true
			}
			continue
		}

		j := t.prepareCall(stored, claim)
		switch {
		case j.call.Waits() && waiting >= limits.Waiting:
			j.call.Refusal = new(t.result(action.CodeRefused, "model.tooManyWaiting", "max", strconv.Itoa(limits.Waiting)))
			t.run(j)
		case j.call.Waits():
			waiting++
			t.hold(j)
		case waiting > 0 && claim == nil: // left until the answer
		case j.call.Effect == action.Read:
			reads = append(reads, j)
		default:
			t.run(j)
		}
	}
	t.runTogether(reads)
	return waiting > 0
}

func (t *Turn) claimOf(stored *conversation.Call) *answered {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.answers[stored.ID]
}

func (t *Turn) prepareCall(stored *conversation.Call, claim *answered) job {
	set := t.engine.Actions
	req := action.Request{Name: stored.Name, Surface: action.Assistant, Arguments: []byte(stored.Arguments), ID: stored.ID}
	j := job{stored: stored, digest: stored.Barred}
	switch {
	case claim == nil:
		j.call = set.Prepare(t.live, req)
		if j.digest = digestOf(stored.Name, j.call.Input); j.call.Refusal == nil && t.isBarred(j.digest) {
			j.call.Refusal = new(t.result(action.CodeRefused, "model.repeated"))
		}
	case claim.stale:
		j.call = set.Describe(req)
		j.call.Refusal = new(t.result(action.CodeNotConfirmed, "call.notConfirmed"))
	default:
		j.call = approval.Resume(t.live, set, claim.wait, stored.ID, claim.answer, proof.Claim{Digest: claim.wait.Digest})
	}
	return j
}

func digestOf(name string, input []byte) string {
	sum := sha256.Sum256(append([]byte(name+" "), input...))
	return hex.EncodeToString(sum[:16])
}

// isBarred reports whether this turn has made the same call before, and it was
// declined, unverified or unknown.
func (t *Turn) isBarred(digest string) bool {
	return slices.ContainsFunc(t.own(), func(step *conversation.Message) bool {
		return slices.ContainsFunc(step.Calls, func(c conversation.Call) bool {
			return c.State == conversation.Settled && c.Barred == digest
		})
	})
}

func (t *Turn) hold(j job) {
	w := approval.Hold(t.ctx, j.call, action.Assistant, t.engine.Limits.Answer)
	t.update(func() {
		j.stored.State, j.stored.Wait, j.stored.Barred = conversation.Waiting, &w, j.digest
		t.acknowledge(j.stored.ID, false)
	})
}

func (t *Turn) refuse(stored *conversation.Call, r action.Result) {
	t.update(func() { settle(stored, r, "", t.words) })
}

func (t *Turn) runTogether(reads []job) (none []job) {
	var others sync.WaitGroup
	for i, j := range reads {
		if i < len(reads)-1 {
			others.Go(func() { t.run(j) })
		} else {
			t.run(j)
		}
	}
	others.Wait()
	return reads[:0]
}

// run settles one call. A write is stored as started before it runs, so that
// after a crash it is known as "may have run", and is never run again.
func (t *Turn) run(j job) {
	stored, call := j.stored, j.call
	row, doneLabel := rowOf(t.ctx, call)
	ctx, writes := t.live, call.Refusal == nil && call.Effect != action.Read
	if call.Refusal == nil {
		t.update(func() {
			stored.State, stored.Row, stored.Barred = conversation.Started, row, j.digest
			stored.Wrote, stored.Touches = writes, call.Touches()
		})
		if writes {
			ctx = t.writing
			t.commit()
		}
		if t.live.Err() != nil {
			call.Refusal = new(t.result(action.CodeRefused, "call.notRun"))
		}
	}
	progress := progress{turn: t, stored: stored}
	call.OnProgress = progress.report
	result := t.traced(ctx, call)
	progress.stop()
	if result.View != nil && len(call.Asked) == 0 {
		result.View.Ref = viewRef(t.lease.Thread, lastOf(t.messages).Seq, stored.ID)
	}
	t.update(func() {
		stored.Row, stored.Barred = cmp.Or(stored.Row, row), j.digest
		settle(stored, result, doneLabel, t.words)
		t.teller.Step(lastOf(t.messages))
		t.acknowledge(stored.ID, result.Code == "")
	})
	if writes {
		t.commit()
	}
}

func (t *Turn) traced(ctx context.Context, call *action.Call) action.Result {
	ctx, end := t.engine.span(ctx, conversation.Span{Kind: conversation.CallSpan, Thread: t.lease.Thread, Name: call.Name})
	result := call.Run(ctx)
	end(conversation.Span{Name: call.Name, Status: result.Status})
	return result
}
