package assistant

import (
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/approval"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/turn"
	"github.com/pageact/pageact/stream"
)

func (a *Assistant) chat(req *request) error {
	reply, err := a.openChat(req)
	if err == nil {
		req.stream(reply)
	}
	return err
}

func (a *Assistant) openChat(req *request) (*turn.Reply, error) {
	data, err := req.body()
	if err == nil && data == nil {
		err = errMalformed
	}
	if err != nil {
		return nil, err
	}
	body, err := parseChat(data)
	switch {
	case err != nil:
		return nil, err
	case body.tenant != nil && *body.tenant != action.CallerOf(req.ctx).Tenant:
		return nil, errOtherTenant
	case body.answers != nil:
		reply, err := a.engine.Answer(req.ctx, *body.answers)
		if errors.Is(err, conversation.ErrBusy) { // another answer or message came first
			err = approval.ErrNotWaiting
		}
		return reply, err
	}

	var taken ticket
	reply, err := a.send(req.ctx, body.message, func() error {
		if taken = a.rates.take(a.actions.Owner(req.ctx)); taken.wait > 0 {
			req.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(taken.wait.Seconds()))))
			return &refusal{status: http.StatusTooManyRequests, key: "chat.tooFast"}
		}
		return nil
	}, nil)
	if err != nil || reply.Turn == nil {
		taken.giveBack()
	}
	return reply, err
}

// stream sends a reply. The request that started a turn runs it, and stays
// until it ends even if its client has gone, so that its context's values last.
func (req *request) stream(reply *turn.Reply) {
	req.w.Header()["Pageact-Thread"] = []string{reply.Thread}
	audience := stream.Resumers
	if reply.Turn != nil {
		audience = stream.Starter
	}
	follower := reply.Log.Follow(req.w, audience)
	defer follower.End()
	switch {
	case reply.Turn != nil:
		reply.Turn.Run()
	case reply.Relay != nil:
		_, _ = reply.Relay(req.ctx) // the client sees a cut stream, and reloads
	default:
		follower.Wait(req.ctx)
	}
}

func (a *Assistant) resume(req *request) error {
	reply, err := a.engine.Resume(req.ctx, req.query.Get("thread"))
	if reply == nil {
		return req.noContent(err)
	}
	req.stream(reply)
	return nil
}

func (a *Assistant) stop(req *request) error {
	body := struct {
		Thread string `json:"thread"`
	}{req.query.Get("thread")}
	if err := req.decode(&body); err != nil {
		return err
	}
	return req.noContent(a.engine.Stop(req.ctx, body.Thread))
}

func (a *Assistant) transcript(req *request) error {
	before, err := strconv.ParseUint(req.query.Get("before"), 10, 30)
	if err != nil && req.query.Get("before") != "" {
		return badField("before")
	}
	shown, err := a.engine.Transcript(req.ctx, req.query.Get("thread"), int(before))
	if err != nil {
		return err
	}
	return req.respond(http.StatusOK, shown)
}

func (a *Assistant) refreshView(req *request) error {
	result, err := a.engine.Refresh(a.onPage(req), req.param)
	switch {
	case err != nil:
		return err
	case result.View == nil:
		return req.result(result)
	}
	return req.respond(http.StatusOK, result.View)
}
