package assistant

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/approval"
)

// maxRowRecords bounds the record ids that are listed with a row action.
const maxRowRecords = 200

type listedAction struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Effect      action.Effect   `json:"effect"`
	Gated       bool            `json:"gated"`
	InputSchema json.RawMessage `json:"inputSchema"`
	Records     []string        `json:"records,omitempty"`
}

func (a *Assistant) onPage(req *request) context.Context {
	return a.actions.WithPage(req.ctx, req.query.Get("page"))
}

func (a *Assistant) listActions(req *request) error {
	ctx := a.onPage(req)
	records := map[string][]string{}
	for _, listing := range a.actions.Records(ctx) {
		for _, record := range listing.Records {
			for _, name := range record.Actions {
				if len(records[name]) < maxRowRecords {
					records[name] = append(records[name], record.ID)
				}
			}
		}
	}
	offered, unavailable := a.actions.Offer(ctx, action.WebMCP)
	listed := make([]listedAction, len(offered))
	for i, info := range offered {
		listed[i] = listedAction{info.Name, info.Description, info.Effect, info.Gated, json.RawMessage(info.Schema.JSON()), records[info.Name]}
	}
	return req.respond(http.StatusOK, map[string]any{"actions": listed, "unavailable": append([]action.Unavailable{}, unavailable...)})
}

func (a *Assistant) callAction(req *request) error {
	arguments, err := req.body()
	if err != nil {
		return err
	}
	key := req.r.Header.Get("Idempotency-Key")
	if len(key) > approval.MaxKey {
		return badField("Idempotency-Key")
	}
	response, err := a.gate.Submit(a.onPage(req), action.Request{Name: req.param, Surface: action.WebMCP, Arguments: arguments}, key)
	switch info := a.actions.Lookup(req.param); {
	case err != nil:
		return err
	case info == nil || info.Except&action.WebMCP != 0:
		return req.respond(http.StatusNotFound, response.Result)
	case response.Card != nil:
		return req.respond(http.StatusAccepted, map[string]any{"id": response.ID, "card": response.Card})
	}
	return req.result(response.Result)
}

func (a *Assistant) answerCard(req *request) error {
	var body struct {
		Approved *bool  `json:"approved"`
		Reason   string `json:"reason"`
	}
	if err := req.decode(&body); err != nil {
		return err
	}
	if body.Approved == nil {
		return badField("approved")
	}
	result, err := a.gate.Answer(req.ctx, req.param, approval.Answer{Approved: *body.Approved, Reason: body.Reason})
	if err != nil {
		return err
	}
	return req.result(result)
}

// result answers with a call's result, and what the page needs to follow it.
func (req *request) result(r action.Result) error {
	status := http.StatusOK
	switch {
	case r.Code == action.CodeInvalidParams:
		status = http.StatusUnprocessableEntity
	case r.Code == action.CodeDenied:
		status = http.StatusForbidden
	case r.Status == action.Refused:
		status = http.StatusConflict
	case r.Ran == action.Unknown:
		status = http.StatusInternalServerError
	}
	return req.respond(status, struct {
		action.Result
		Touches []string    `json:"touches,omitempty"`
		Link    action.Link `json:"link,omitzero"`
	}{r, r.Touches, r.Link})
}

func (a *Assistant) changes(req *request) error {
	if !a.config.Feed {
		return errNotFound
	}
	var body struct {
		Since map[string]int64 `json:"since"`
	}
	if err := req.decode(&body); err != nil {
		return err
	}
	counters, err := a.config.Store.Counters(req.ctx, action.CallerOf(req.ctx).Audience())
	if err != nil {
		return err
	}
	if counters == nil {
		counters = map[string]int64{}
	}
	touches := []string{}
	for region, count := range counters {
		if body.Since != nil && body.Since[region] != count {
			touches = append(touches, region)
		}
	}
	slices.Sort(touches)
	return req.respond(http.StatusOK, map[string]any{"counters": counters, "touches": touches})
}
