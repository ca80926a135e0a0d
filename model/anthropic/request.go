package anthropic

import (
	"cmp"
	"slices"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/text"
	"github.com/pageact/pageact/model"
	"github.com/pageact/pageact/model/internal/wire"
)

const (
	// defaultMaxTokens stands in for no bound, as the field is required.
	defaultMaxTokens = 32000
	textBlock        = `{"type":"text","text":`
)

// Encode uses the four cache markers that a request may have: after the
// instructions, which covers the tools; after the person's words in the last
// turn and in this one; and after the newest results.
func (c *codec) Encode(b *wire.Body, req *model.Request) {
	if !b.Replaced("cache_control") {
		c.marker = wire.CacheMarker
	}
	tools, wordsOnly := req.Tools, req.WordsOnly
	if len(tools) == 0 && slices.ContainsFunc(req.Messages, func(m *conversation.Message) bool { return len(m.Calls) > 0 }) {
		// Some endpoints refuse calls in a request that defines no tool.
		tools = []model.Tool{{Name: "none", Description: text.Printer{}.Say("model.wire.placeholder"), Schema: "{}"}}
		wordsOnly = true
	}
	hasTools := b.Tools(tools)
	if !wire.Blank(req.Instructions) && b.Field("system") {
		b.Raw("[" + textBlock).Instructions(req).Raw(c.marker).Raw("}]")
	}
	if b.Field("messages") {
		b.Raw("[")
		b.Messages(req, c.writeMessage)
		if c.inResults {
			b.Extend(c.marker)
			b.Raw("]}")
		}
		b.Raw("]")
	}
	if hasTools && wordsOnly {
		b.Set("tool_choice", `{"type":"none"}`)
	}
	b.SetInt("max_tokens", cmp.Or(req.MaxOutputTokens, defaultMaxTokens))
}

// writeMessage leaves a message of results open, for the last marker.
func (c *codec) writeMessage(b *wire.Body, m *wire.Message) {
	if c.inResults {
		b.Raw("]}")
	}
	c.inResults = len(m.Calls) > 0
	if m.User {
		c.writePerson(b, m)
		return
	}
	b.Item(`{"role":"assistant","content":[`)
	m.WriteStep(
		func(block []byte) { b.Item("").Bytes(block) },
		func() { b.Item(textBlock).Quote(m.Text).Raw("}") },
		func(call *wire.Call, _ []byte) {
			b.Item(`{"type":"tool_use","id":`).Quote(call.ID).Raw(`,"name":`).Quote(call.Name).Raw(`,"input":`).Raw(call.Arguments).Raw("}")
		},
	)
	b.Raw("]}")
	if c.inResults {
		b.Item(`{"role":"user","content":[`)
	}
	for _, call := range m.Calls {
		b.Item(`{"type":"tool_result","tool_use_id":`).Quote(call.ID).Raw(`,"content":`).Quote(call.Result).Raw("}")
		if call.IsError {
			b.Extend(`,"is_error":true`)
		}
	}
}

func (c *codec) writePerson(b *wire.Body, m *wire.Message) {
	b.Item(`{"role":"user","content":[`)
	for i := range m.Files {
		f, kind := &m.Files[i], "document"
		if wire.IsImage(f) {
			kind = "image"
		}
		b.Item(`{"type":`).Quote(kind).Raw(`,"source":{"type":"base64","media_type":`).Quote(f.MediaType).Raw(`,"data":`).Base64(f).Raw("}}")
	}
	marker := ""
	if m.Recent() {
		marker = c.marker
	}
	b.WordBlocks(m, textBlock, marker).Raw("]}")
}
