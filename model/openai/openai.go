// Package openai connects an assistant to OpenAI, and to the many servers that
// speak its wires.
//
// Use [Responses] for OpenAI and Azure, whose newer models reason and call
// tools together only on that wire. Use [Chat] for Ollama, llama.cpp, vLLM,
// OpenRouter, Groq, DeepSeek, Mistral, Gemini and the like.
package openai

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/model"
	"github.com/pageact/pageact/model/internal/wire"
)

// Config says which model to ask, and where. Nothing is read from the
// environment, but for the default client's proxy variables.
type Config struct {
	// BaseURL is what comes before /chat/completions or /responses. It may
	// have a query. The default is https://api.openai.com/v1.
	BaseURL string
	// APIKey may be empty for a server that needs none.
	APIKey string
	// Model is the provider's name for the model; on Azure, the deployment's.
	Model string

	// HTTPClient sends the requests. Leave its Timeout unset, since that would
	// cut a long reply. No redirect to another host is followed.
	HTTPClient *http.Client
	// Header is sent with every request, and replaces ours of the same name.
	Header http.Header
	// Extra holds further top-level fields of the request, such as
	// "temperature". Each replaces ours of the same name; nil removes it.
	Extra map[string]any
	// Timeout is how long the provider may be silent, before its reply or
	// within it. The default is 2 minutes.
	Timeout time.Duration
	// MaxRetries is how often a step is tried again after a passing failure,
	// if it has shown nothing. The default is 2; negative means never.
	MaxRetries int

	// MaxTokensField names the output limit on the Chat wire. The default is
	// "max_completion_tokens" for OpenAI's models, Azure and Groq, and
	// "max_tokens" elsewhere.
	MaxTokensField string
}

const defaultURL = "https://api.openai.com/v1"

// Chat returns a model on the Chat Completions wire. A mistake in config is
// reported by assistant.New, and by every step.
func Chat(config Config) model.Model {
	server := recognise(config)
	return newClient(config, server, "/chat/completions", wire.Dialect{
		Name:         "openai.Chat",
		Tool:         [3]string{`{"type":"function","function":{"name":`, `,"parameters":`, `}}`},
		AcceptsID:    server.acceptsChatID,
		PlainSchemas: server.gemini,
		Bound:        server.claude,
		NewCodec:     func() wire.Codec { return &chat{server: server} },
	})
}

// Responses returns a model on the Responses wire. Nothing is stored at the
// provider: reasoning comes back encrypted, and is kept with the conversation.
// A mistake in config is reported by assistant.New, and by every step.
func Responses(config Config) model.Model {
	server := recognise(config)
	return newClient(config, server, "/responses", wire.Dialect{
		Name: "openai.Responses",
		// Left unsaid, strict is on, and the model fills optional fields with "" or 0.
		Tool:      [3]string{`{"type":"function","name":`, `,"parameters":`, `,"strict":false}`},
		AcceptsID: wire.IsName,
		NewCodec:  func() wire.Codec { return &responses{server: server} },
	})
}

func newClient(config Config, server *server, path string, dialect wire.Dialect) model.Model {
	dialect.DefaultURL = defaultURL
	dialect.Path = func(base string) string { return strings.TrimSuffix(base, path) + path }
	if server.azure {
		dialect.KeyHeader = "Api-Key"
	}
	return wire.New(wire.Config{
		BaseURL: config.BaseURL, APIKey: config.APIKey, Model: config.Model, HTTPClient: config.HTTPClient,
		Header: config.Header, Extra: config.Extra, Timeout: config.Timeout, MaxRetries: config.MaxRetries,
	}, dialect)
}

// readUsage reads the counts, which the two wires name differently.
func readUsage(usage gjson.Result, input, output string) (u conversation.Usage) {
	var inputs, outputs gjson.Result // read after the loop, which keeps a stream's stack shallow
	for key, value := range usage.ForEach {
		switch kind, field, _ := strings.Cut(key.Str, "_"); {
		case kind == input && field == "tokens":
			u.Input = wire.Tokens(value)
		case kind == output && field == "tokens":
			u.Output = wire.Tokens(value)
		case kind == input && field == "tokens_details":
			inputs = value
		case kind == output && field == "tokens_details":
			outputs = value
		}
	}
	u.Cached, u.Reasoning = wire.Tokens(inputs.Get("cached_tokens")), wire.Tokens(outputs.Get("reasoning_tokens"))
	return u
}

// cacheKey returns the request's key within the 64 characters that OpenAI takes.
func cacheKey(req *model.Request) string {
	return strings.ToValidUTF8(req.CacheKey[:min(len(req.CacheKey), 64)], "")
}

func fileName(f *conversation.File) string { return cmp.Or(f.Name, "document.pdf") }
