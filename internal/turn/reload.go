package turn

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/approval"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/transcript"
)

// turnsPerPage makes about 40 of useChat's messages.
const turnsPerPage = 20

// Transcript shows the newest turns of one of the caller's threads that come
// before Seq before, or the newest of all if that is 0.
func (e *Engine) Transcript(ctx context.Context, thread string, before int) (transcript.Transcript, error) {
	query := conversation.Query{Thread: thread, Before: before, Limit: max(3*turnsPerPage, e.turnLength())}
	snapshot, err := e.Store.Load(ctx, e.Actions.Owner(ctx), query)
	for err == nil && len(snapshot.Messages) == query.Limit && lastTurn(snapshot.Messages) == 0 { // stored under a higher step limit
		query.Limit *= 2
		snapshot, err = e.Store.Load(ctx, e.Actions.Owner(ctx), query)
	}
	if err != nil {
		return transcript.Transcript{}, err
	}
	shown := transcript.Transcript{Thread: snapshot.Thread.ID, Running: snapshot.Thread.Running}
	messages := wholeTurns(e.settled(ctx, snapshot))
	turns := 0
	for i, m := range slices.Backward(messages) {
		if isWords(m) {
			if turns++; turns == turnsPerPage {
				messages = messages[i:]
				break
			}
		}
	}
	if len(messages) > 0 {
		if messages[0].Seq > 1 {
			shown.Before = messages[0].Seq
		}
		if end := lastOf(messages).End; before == 0 && (end == conversation.Failed || end == conversation.Stopped) {
			shown.Outcome = end
		}
	}
	shown.Messages = transcript.Of(messages, func(w *conversation.Wait) bool { return approval.Stands(ctx, e.Actions, w) })
	return shown, nil
}

// viewRef names a table by its call, so that the call's input stays on the server.
func viewRef(thread string, seq int, callID string) string {
	return thread + "." + strconv.Itoa(seq) + "." + callID
}

// Refresh calls again the Read that showed one of the caller's tables.
func (e *Engine) Refresh(ctx context.Context, ref string) (action.Result, error) {
	thread, rest, _ := strings.Cut(ref, ".")
	place, _, _ := strings.Cut(rest, ".")
	seq, err := strconv.ParseUint(place, 10, 30)
	if err != nil || thread == "" {
		return action.Result{}, conversation.ErrNotFound
	}
	snapshot, err := e.Store.Load(ctx, e.Actions.Owner(ctx), conversation.Query{Thread: thread, Before: int(seq) + 1, Limit: 1})
	if err != nil {
		return action.Result{}, err
	}
	for _, step := range snapshot.Messages {
		for _, stored := range step.Calls {
			if info := e.Actions.Lookup(stored.Name); stored.View != nil && stored.View.Ref == ref && info != nil && info.Effect == action.Read {
				req := action.Request{Name: stored.Name, Surface: action.Assistant, Arguments: []byte(stored.Arguments)}
				result := e.Actions.Prepare(ctx, req).Run(ctx)
				if result.View != nil {
					result.View.Ref = ref
				}
				return result, nil
			}
		}
	}
	return action.Result{}, conversation.ErrNotFound
}
