// Package anthropic connects an assistant to Claude, over the Messages API.
//
// Prompt caching is on. Thinking is kept with the conversation and sent back
// for as long as it is valid, which is to the end of its turn.
package anthropic

import (
	"net/http"
	"strings"
	"time"

	"github.com/pageact/pageact/model"
	"github.com/pageact/pageact/model/internal/wire"
)

// Config says which model to ask, and where. Nothing is read from the
// environment, but for the default client's proxy variables.
type Config struct {
	// BaseURL is what comes before /v1/messages, with or without the /v1.
	// The default is https://api.anthropic.com.
	BaseURL string
	// APIKey may be empty if Header or HTTPClient authenticates.
	APIKey string
	// Model is Anthropic's name for the model.
	Model string

	// HTTPClient sends the requests. Leave its Timeout unset, since that would
	// cut a long reply. No redirect to another host is followed.
	HTTPClient *http.Client
	// Header is sent with every request, and replaces ours of the same name.
	Header http.Header
	// Extra holds further top-level fields of the request, such as "thinking".
	// Each replaces ours of the same name; nil removes it. "cache_control"
	// replaces all of our cache markers.
	Extra map[string]any
	// Timeout is how long the provider may be silent, before its reply or
	// within it. The default is 2 minutes.
	Timeout time.Duration
	// MaxRetries is how often a step is tried again after a passing failure,
	// if it has shown nothing. The default is 2; negative means never.
	MaxRetries int
}

// Messages returns a model on the Messages wire. A mistake in config is
// reported by assistant.New, and by every step.
func Messages(config Config) model.Model {
	return wire.New(wire.Config(config), wire.Dialect{
		Name:       "anthropic.Messages",
		DefaultURL: "https://api.anthropic.com",
		Path: func(base string) string {
			return strings.TrimSuffix(strings.TrimSuffix(base, "/v1/messages"), "/v1") + "/v1/messages"
		},
		Header:    http.Header{"Anthropic-Version": {"2023-06-01"}},
		KeyHeader: "X-Api-Key",
		AcceptsID: wire.IsName,
		Tool:      [3]string{`{"name":`, `,"input_schema":`, `}`},
		Bound:     true,
		NewCodec:  func() wire.Codec { return new(codec) },
	})
}
