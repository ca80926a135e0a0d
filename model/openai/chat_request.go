package openai

import (
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/model"
	"github.com/pageact/pageact/model/internal/wire"
)

// foreignSignature is what Gemini takes on a call that it did not make.
const foreignSignature = `,"extra_content":{"google":{"thought_signature":"skip_thought_signature_validator"}}`

// Encode puts first what changes least, and last what differs between steps.
func (c *chat) Encode(b *wire.Body, req *model.Request) {
	hasTools := b.Tools(req.Tools)
	if b.Field("messages") {
		b.Raw("[")
		switch {
		case wire.Blank(req.Instructions):
		case c.server.marksForClaude(b):
			b.Item(`{"role":"system","content":[{"type":"text","text":`).Instructions(req).Raw(wire.CacheMarker + "}]}")
		default:
			b.Item(`{"role":"system","content":`).Instructions(req).Raw("}")
		}
		b.Messages(req, c.server.writeMessage)
		b.Raw("]")
	}
	if hasTools && req.WordsOnly {
		b.Set("tool_choice", `"none"`)
	}
	b.SetInt(c.server.maxTokensField, req.MaxOutputTokens)
	if !c.server.mistralAPI { // which refuses the field, and counts anyway
		b.Set("stream_options", `{"include_usage":true}`)
	}
	if c.server.openAI {
		b.Set("store", "false")
		b.SetString("prompt_cache_key", cacheKey(req))
	}
	if c.server.marksForClaude(b) {
		b.Set("cache_control", `{"type":"ephemeral"}`)
	}
}

func (s *server) writeMessage(b *wire.Body, m *wire.Message) {
	switch {
	case !m.User:
		s.writeStep(b, m)
	case len(m.Files) == 0 && !s.breakpoints && !s.marksForClaude(b):
		b.Item(`{"role":"user","content":`).Words(m).Raw("}")
	default:
		b.Item(`{"role":"user","content":[`)
		for i := range m.Files {
			s.writeFile(b, &m.Files[i])
		}
		s.writeWords(b, m, `{"type":"text","text":`)
	}
}

func (s *server) writeFile(b *wire.Body, f *conversation.File) {
	switch {
	case wire.IsImage(f), s.google:
		b.Item(`{"type":"image_url","image_url":{"url":`).DataURL(f).Raw("}}")
	case s.mistralAPI:
		b.Item(`{"type":"document_url","document_url":`).DataURL(f).Raw("}")
	default:
		b.Item(`{"type":"file","file":{"filename":`).Quote(fileName(f)).Raw(`,"file_data":`).DataURL(f).Raw("}}")
	}
}

// writeStep relies on the order of a step's parts: its own fields, then its calls.
func (s *server) writeStep(b *wire.Body, m *wire.Message) {
	if wire.Blank(m.Text) {
		b.Item(`{"role":"assistant","content":null`)
	} else {
		b.Item(`{"role":"assistant","content":`).Quote(m.Text)
	}
	if s.deepSeek && m.Parts == nil { // which wants the field on steps that others wrote, too
		b.Raw(`,"reasoning_content":""`)
	}
	m.WriteStep(func(fields []byte) { b.Bytes(fields) }, func() {}, func(call *wire.Call, fields []byte) {
		first := call == &m.Calls[0]
		if first {
			b.Raw(`,"tool_calls":[`)
		}
		b.Item(`{"id":`).Quote(call.ID).Raw(`,"type":"function","function":{"name":`).Quote(call.Name)
		b.Raw(`,"arguments":`).Quote(call.Arguments).Raw("}").Bytes(fields).Raw("}")
		if first && len(fields) == 0 && s.google && s.gemini {
			b.Extend(foreignSignature)
		}
	})
	if len(m.Calls) > 0 {
		b.Raw("]")
	}
	b.Raw("}")
	for _, call := range m.Calls {
		b.Item(`{"role":"tool","tool_call_id":`).Quote(call.ID).Raw(`,"content":`).Quote(call.Result).Raw("}")
	}
}
