package openai

import (
	"github.com/pageact/pageact/model"
	"github.com/pageact/pageact/model/internal/wire"
)

func (r *responses) Encode(b *wire.Body, req *model.Request) {
	hasTools := b.Tools(req.Tools)
	if !wire.Blank(req.Instructions) && b.Field("instructions") {
		b.Instructions(req)
	}
	if b.Field("input") {
		b.Raw("[")
		b.Messages(req, r.server.writeItems)
		b.Raw("]")
	}
	if hasTools && req.WordsOnly {
		b.Set("tool_choice", `"none"`)
	}
	if req.MaxOutputTokens > 0 {
		b.SetInt("max_output_tokens", max(req.MaxOutputTokens, 16)) // the least that OpenAI takes
	}
	b.Set("store", "false")
	b.Set("include", `["reasoning.encrypted_content"]`)
	b.SetString("prompt_cache_key", cacheKey(req))
}

func (s *server) writeItems(b *wire.Body, m *wire.Message) {
	if m.User {
		s.writePerson(b, m)
		return
	}
	m.WriteStep(
		func(item []byte) { b.Item("").Bytes(item) },
		func() { b.Item(`{"type":"message","role":"assistant","content":`).Quote(m.Text).Raw("}") },
		func(call *wire.Call, fields []byte) {
			b.Item(`{"type":"function_call","call_id":`).Quote(call.ID).Raw(`,"name":`).Quote(call.Name)
			b.Raw(`,"arguments":`).Quote(call.Arguments).Bytes(fields).Raw("}")
		},
	)
	for _, call := range m.Calls {
		b.Item(`{"type":"function_call_output","call_id":`).Quote(call.ID).Raw(`,"output":`).Quote(call.Result).Raw("}")
	}
}

func (s *server) writePerson(b *wire.Body, m *wire.Message) {
	b.Item(`{"type":"message","role":"user","content":[`)
	for i := range m.Files {
		if f := &m.Files[i]; wire.IsImage(f) {
			b.Item(`{"type":"input_image","detail":"auto","image_url":`).DataURL(f).Raw("}")
		} else {
			b.Item(`{"type":"input_file","filename":`).Quote(fileName(f)).Raw(`,"file_data":`).DataURL(f).Raw("}")
		}
	}
	s.writeWords(b, m, `{"type":"input_text","text":`)
}
