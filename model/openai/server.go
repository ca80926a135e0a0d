package openai

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/pageact/pageact/model/internal/wire"
)

// A server is what is known of an endpoint's demands. Some follow the host,
// and some follow the model wherever it is served. An unknown server gets
// only the fields that all take.
type server struct {
	openAI, azure, openRouter, deepSeek, mistralAPI, google bool // by host
	mistral, gemini, claude                                 bool // by model
	maxTokensField                                          string
}

var (
	mistralModel   = regexp.MustCompile(`(mi[sx]|magis|minis|codes|devs|pix)tral`)
	reasoningModel = regexp.MustCompile(`^(o\d|gpt-([5-9]|\d\d\b))`)
)

func recognise(config Config) *server {
	host, name := wire.Host(cmp.Or(strings.TrimSpace(config.BaseURL), defaultURL)), strings.ToLower(config.Model)
	under := func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) }
	s := &server{
		openAI:     under("api.openai.com"),
		azure:      under("openai.azure.com") || under("cognitiveservices.azure.com") || under("services.ai.azure.com") || under("openai.azure.us"),
		openRouter: under("openrouter.ai"),
		deepSeek:   under("deepseek.com"),
		mistralAPI: under("mistral.ai"),
		google:     under("googleapis.com"),
		gemini:     strings.Contains(name, "gemini"),
		claude:     strings.Contains(name, "claude"),
	}
	s.mistral = s.mistralAPI || mistralModel.MatchString(name)
	s.maxTokensField = "max_tokens"
	if s.openAI || s.azure || under("groq.com") || reasoningModel.MatchString(name) && !strings.HasPrefix(name, "gpt-35") {
		s.maxTokensField = "max_completion_tokens"
	}
	s.maxTokensField = cmp.Or(strings.TrimSpace(config.MaxTokensField), s.maxTokensField)
	return s
}

func (s *server) acceptsChatID(id string) bool {
	switch {
	case s.mistral:
		return len(id) == 9 && wire.IsName(id) && !strings.ContainsAny(id, "_-")
	case s.claude:
		return wire.IsName(id)
	case s.openAI, s.azure:
		return len(id) <= 40
	}
	// A long id is likely another wire's, unless a gateway hid a signature in it.
	return len(id) <= 40 || s.gemini
}
