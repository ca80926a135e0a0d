package turn

import (
	"context"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/conversation"
)

// repaired returns the last message of a turn that is over, with a result for
// every call. It is the only place where a call is settled without its holder.
func (e *Engine) repaired(ctx context.Context, last *conversation.Message) *conversation.Message {
	last = last.Clone()
	switch last.Setup = nil; last.End {
	case "":
		last.End = conversation.Failed
	case conversation.Paused:
		last.End = conversation.Completed
	}
	for i := range last.Calls {
		if stored := &last.Calls[i]; stored.State != conversation.Settled {
			call := e.abandoned(ctx, stored)
			if stored.Row == nil {
				stored.Row, _ = rowOf(ctx, call)
			}
			settle(stored, *call.Refusal, "", e.Actions.Sentences(ctx))
		}
	}
	return last
}

// abandoned gives the result of a call that was left unsettled: one that
// started may have run, and any other did not.
func (e *Engine) abandoned(ctx context.Context, stored *conversation.Call) *action.Call {
	code, sentence := action.CodeRefused, "call.notRun"
	switch {
	case stored.State == conversation.Started, stored.State == conversation.Waiting && isPageCall(stored.Wait):
		code, sentence = action.CodeInterrupted, "call.interrupted"
	case stored.State == conversation.Waiting:
		code, sentence = action.CodeNotConfirmed, "call.notConfirmed"
	}
	result := code.Result(e.Actions.Sentences(ctx).Say(sentence))
	if result.Ran != action.No {
		result.Touches = stored.Touches
	}
	call := e.Actions.Describe(action.Request{Name: stored.Name, Surface: action.Assistant, ID: stored.ID})
	call.Refusal = &result
	return call
}

// auditAbandoned ends the calls that a repair has settled, so that each has its
// audit event. One that started in this process has its own when it returns.
func (e *Engine) auditAbandoned(ctx context.Context, calls []conversation.Call, startedHere bool) {
	for i := range calls {
		if state := calls[i].State; state != conversation.Settled && (state != conversation.Started || !startedHere) {
			e.abandoned(ctx, &calls[i]).Run(ctx)
		}
	}
}
