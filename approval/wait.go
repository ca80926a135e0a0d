// Package approval is the gate between the two halves of the pipeline. A call
// that needs a card or a form is held; the person's answer prepares it again,
// and it runs only if its name, effect, input and card are those that were held.
package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/clip"
	"github.com/pageact/pageact/internal/jsonlimit"
	"github.com/pageact/pageact/internal/proof"
	"github.com/pageact/pageact/internal/zone"
)

// DefaultTTL is how long a person has to answer.
const DefaultTTL = 30 * time.Minute

const maxReason = 1000

// ErrNotSession is the error for an answer that does not come from a session.
var ErrNotSession = errors.New("approval: only a person's session can answer")

// An Answer is what the person said to a card or a form.
type Answer struct {
	Approved bool
	// Reason is why they declined a card. For a form it is the JSON of an MCP
	// elicitation result.
	Reason string
}

// Hold returns the record of a call that waits, for the caller to store.
func Hold(ctx context.Context, call *action.Call, surface action.Surface, ttl time.Duration) conversation.Wait {
	caller := action.CallerOf(ctx)
	return conversation.Wait{
		ID: rand.Text(), CallID: rand.Text(), Expires: time.Now().Add(ttl).UTC(),
		Action: call.Name, Effect: string(call.Effect), Input: string(call.Input), Asked: call.Asked,
		Card: call.Card, Form: call.Form, Digest: call.Digest,
		Surface: int(surface), Page: action.PageOf(ctx).URL, Locale: caller.Locale, TimeZone: caller.Location().String(),
	}
}

// Stands reports whether w could still be answered as it was shown.
func Stands(ctx context.Context, set *action.Set, w *conversation.Wait) bool {
	if !time.Now().Before(w.Expires) {
		return false
	}
	req := request(w, "")
	if w.Form != nil {
		req.Answer = []byte("{}") // asks again, or is complete, unless the action is refused
	}
	call := set.Prepare(asHeld(ctx, set, w), req)
	return call.Refusal == nil && (w.Form != nil || call.Digest == w.Digest)
}

// Resume applies the person's answer to a wait that has been claimed. The call
// that it returns is refused, waits again, or is ready to run. Only this
// module's packages can claim a wait.
func Resume(ctx context.Context, set *action.Set, w *conversation.Wait, id string, answer Answer, claim proof.Claim) *action.Call {
	req, words := request(w, id), set.Sentences(ctx)
	refuse := func(call *action.Call, code action.Code, message string) *action.Call {
		call.Refusal = new(code.Result(message))
		return call
	}
	if w.Form != nil {
		var choice string
		if choice, req.Answer = readForm(answer); choice != "accept" {
			return refuse(set.Describe(req), action.CodeDeclined, words.Say("model.form."+choice))
		}
	}
	switch {
	case !answer.Approved && answer.Reason == "":
		return refuse(set.Describe(req), action.CodeDeclined, words.Say("call.declined"))
	case !answer.Approved:
		reason := strconv.Quote(clip.Runes(clip.Line(answer.Reason), maxReason))
		return refuse(set.Describe(req), action.CodeDeclined, words.Say("call.declinedBecause", "reason", reason))
	case !time.Now().Before(w.Expires) || !action.CallerOf(ctx).IsSession():
		return refuse(set.Describe(req), action.CodeNotConfirmed, words.Say("call.notConfirmed"))
	}
	call := set.Prepare(asHeld(ctx, set, w), req)
	if call.Refusal == nil && w.Card != nil && !call.Confirm(claim) {
		return refuse(call, action.CodeNotConfirmed, words.Say("call.cardChanged"))
	}
	return call
}

// readForm returns accept with the content, decline or cancel.
func readForm(answer Answer) (choice string, content []byte) {
	var result gjson.Result
	if jsonlimit.Valid([]byte(answer.Reason)) {
		result = gjson.Parse(answer.Reason)
	}
	switch said := result.Get("action").Str; {
	case said == "cancel":
		return said, nil
	case said == "decline" || !answer.Approved:
		return "decline", nil
	}
	if object := result.Get("content"); object.IsObject() {
		return "accept", []byte(object.Raw)
	}
	return "accept", []byte("{}")
}

func request(w *conversation.Wait, id string) action.Request {
	return action.Request{Name: w.Action, Surface: action.Surface(w.Surface), Arguments: []byte(w.Input), ID: id, Asked: w.Asked}
}

// asHeld restores the language, time zone and page that a card was built with,
// so that only a change to the record makes it read differently.
func asHeld(ctx context.Context, set *action.Set, w *conversation.Wait) context.Context {
	caller := action.CallerOf(ctx)
	caller.Locale = w.Locale
	if held := zone.Load(w.TimeZone); held != nil && w.TimeZone != caller.Location().String() {
		caller.TimeZone = held
	}
	return set.WithPage(action.WithCaller(ctx, caller), w.Page)
}
