package assistant

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"net/http"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/approval"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/jsonlimit"
	"github.com/pageact/pageact/internal/text"
	"github.com/pageact/pageact/internal/turn"
)

// A refusal is a status, and the key of the sentence that goes with it.
type refusal struct {
	status int
	key    string
	pairs  []string
}

func (r *refusal) Error() string { return text.Printer{}.Say(r.key, r.pairs...) }

var (
	errMalformed   = &refusal{status: http.StatusBadRequest, key: "http.malformed"}
	errSignedOut   = &refusal{status: http.StatusUnauthorized, key: "http.signedOut"}
	errCrossSite   = &refusal{status: http.StatusForbidden, key: "http.crossSite"}
	errNotFound    = &refusal{status: http.StatusNotFound, key: "http.notFound"}
	errOtherTenant = &refusal{status: http.StatusConflict, key: "http.otherTenant"}
	errTooLarge    = &refusal{status: http.StatusRequestEntityTooLarge, key: "http.tooLarge"}
	errNotJSON     = &refusal{status: http.StatusUnsupportedMediaType, key: "http.notJSON"}

	refusals = map[error]*refusal{
		approval.ErrNotSession:   {status: http.StatusForbidden, key: "http.notSession"},
		approval.ErrNotWaiting:   {status: http.StatusConflict, key: "chat.stale"},
		approval.ErrKeyReused:    {status: http.StatusUnprocessableEntity, key: "http.keyReused"},
		conversation.ErrNotFound: errNotFound,
		conversation.ErrBusy:     {status: http.StatusConflict, key: "chat.busy"},
		turn.ErrWrote:            {status: http.StatusConflict, key: "chat.wrote"},
		turn.ErrShutdown:         {status: http.StatusServiceUnavailable, key: "http.restarting"},
	}
)

func badField(name string) error {
	return &refusal{http.StatusUnprocessableEntity, "http.badField", []string{"field", name}}
}

// refuse answers with the one sentence that err may show.
func (a *Assistant) refuse(req *request, err error) {
	words := a.actions.Sentences(req.ctx)
	answer := func(status int, sentence string) {
		_ = req.respond(status, map[string]string{"message": sentence})
	}
	if authored, ok := errors.AsType[*action.Error](err); ok {
		answer(http.StatusForbidden, words.Own(authored.Message))
		return
	}
	known, _ := errors.AsType[*refusal](err)
	for cause, r := range refusals {
		if errors.Is(err, cause) {
			known = r
		}
	}
	if known == nil {
		known = &refusal{status: http.StatusInternalServerError, key: "http.fault"}
		if req.r.Context().Err() == nil {
			a.actions.Logger().ErrorContext(req.ctx, "pageact: a request failed", "error", err)
		}
	}
	answer(known.status, words.Say(known.key, known.pairs...))
}

func (req *request) respond(status int, body any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	header := req.w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	req.w.WriteHeader(status)
	_, _ = req.w.Write(data) // a client that has gone needs no answer
	return nil
}

// noContent answers 204, unless there is an error to return.
func (req *request) noContent(err error) error {
	if err == nil {
		req.w.Header().Set("Cache-Control", "no-store")
		req.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// body returns the request's JSON, which is well-formed and within the limits,
// or nil if the request has no body.
func (req *request) body() ([]byte, error) {
	r := req.r
	if r.ContentLength > jsonlimit.MaxBody {
		return nil, errTooLarge
	}
	// Declaring JSON is what keeps a form or a link from posting here.
	contentType := r.Header.Get("Content-Type")
	if contentType != "application/json" && (contentType != "" || r.ContentLength != 0) {
		if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != "application/json" {
			return nil, errNotJSON
		}
	}
	// The declared length is only a claim, so it reserves little.
	buf := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), 256<<10)+bytes.MinRead))
	if _, err := buf.ReadFrom(http.MaxBytesReader(req.w, r.Body, jsonlimit.MaxBody)); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, errTooLarge
		}
		return nil, errMalformed
	}
	if buf.Len() == 0 {
		return nil, nil
	}
	if !jsonlimit.Valid(buf.Bytes()) {
		return nil, errMalformed
	}
	return buf.Bytes(), nil
}

// decode reads the body, if there is one, into v.
func (req *request) decode(v any) error {
	data, err := req.body()
	if err != nil || data == nil {
		return err
	}
	return unmarshal(data, v, "body")
}

// unmarshal names the field that has the wrong type, or else the whole.
func unmarshal(data []byte, v any, whole string) error {
	err := json.Unmarshal(data, v)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return badField(mismatch.Field)
	} else if err != nil {
		return badField(whole)
	}
	return nil
}
