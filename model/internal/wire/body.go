package wire

import (
	"encoding/base64"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/model"
)

// CacheMarker is the field that asks Anthropic to cache a prompt up to a block.
const CacheMarker = `,"cache_control":{"type":"ephemeral"}`

// A Body is the JSON of a request, as it is written.
type Body struct {
	client  *Client
	buf     []byte
	err     error
	omit    ballast
	sent    ballast
	binding binding

	usedIDs map[string]struct{}
	calls   []Call
}

var bodies = sync.Pool{New: func() any { return &Body{usedIDs: map[string]struct{}{}} }}

func (c *Client) newBody(omit ballast) *Body {
	b := bodies.Get().(*Body)
	b.client, b.omit, b.buf = c, omit, append(b.buf, c.opening...)
	return b
}

func (b *Body) release() {
	clear(b.usedIDs)
	clear(b.calls[:cap(b.calls)])
	*b = Body{buf: reuse(b.buf, 2<<20), usedIDs: b.usedIDs, calls: b.calls[:0]}
	bodies.Put(b)
}

// Replaced reports whether the caller gave a field of that name.
func (b *Body) Replaced(name string) bool {
	_, replaced := b.client.config.Extra[name]
	return replaced
}

// Field starts a top-level field, unless the caller replaced it.
func (b *Body) Field(name string) bool {
	if b.Replaced(name) {
		return false
	}
	b.Raw(`,"`).Raw(name).Raw(`":`)
	return true
}

// Set adds a top-level field whose value is json.
func (b *Body) Set(name, json string) {
	if b.Field(name) {
		b.Raw(json)
	}
}

// SetString adds a top-level string, unless it is blank.
func (b *Body) SetString(name, value string) {
	if !Blank(value) && b.Field(name) {
		b.Quote(value)
	}
}

// SetInt adds a top-level number, unless it is 0.
func (b *Body) SetInt(name string, value int) {
	if value > 0 && b.Field(name) {
		b.buf = strconv.AppendInt(b.buf, int64(value), 10)
	}
}

// Raw appends json as it is.
func (b *Body) Raw(json string) *Body {
	b.buf = append(b.buf, json...)
	return b
}

// Bytes appends json as it is.
func (b *Body) Bytes(json []byte) *Body {
	b.buf = append(b.buf, json...)
	return b
}

// Item starts the next element of an array with json.
func (b *Body) Item(json string) *Body {
	if b.buf[len(b.buf)-1] != '[' {
		b.buf = append(b.buf, ',')
	}
	return b.Raw(json)
}

// Extend adds fields, each after a comma, to the object that was just closed.
func (b *Body) Extend(fields string) {
	b.buf = b.buf[:len(b.buf)-1]
	b.Raw(fields).Raw("}")
}

// Quote appends s as a string.
func (b *Body) Quote(s string) *Body {
	b.buf = appendQuoted(b.buf, s)
	return b
}

// Words appends, as one string, what the person wrote and the note after it.
func (b *Body) Words(m *Message) *Body {
	b.buf = appendEscaped(append(b.buf, '"'), m.Text)
	if m.Note != "" {
		b.buf = appendEscaped(append(b.buf, `\n\n`...), m.Note)
	}
	return b.Raw(`"`)
}

// WordBlocks appends what the person wrote as a block that starts with opening
// and has the further fields in marker. The note follows in a block of its own,
// so that what the marker caches is still there in later turns.
func (b *Body) WordBlocks(m *Message, opening, marker string) *Body {
	b.Item(opening).Quote(m.Text).Raw(marker).Raw("}")
	if m.Note != "" {
		b.Item(opening).Quote(m.Note).Raw("}")
	}
	return b
}

// Base64 appends a file's content as a string.
func (b *Body) Base64(f *conversation.File) *Body {
	b.buf = base64.StdEncoding.AppendEncode(append(b.buf, '"'), f.Data)
	return b.Raw(`"`)
}

// DataURL appends a file as a string that holds a data URL.
func (b *Body) DataURL(f *conversation.File) *Body {
	b.buf = appendEscaped(append(b.buf, `"data:`...), f.MediaType)
	b.buf = base64.StdEncoding.AppendEncode(append(b.buf, ";base64,"...), f.Data)
	return b.Raw(`"`)
}

// IsImage reports whether f is an image. Any other file is a PDF.
func IsImage(f *conversation.File) bool { return strings.HasPrefix(f.MediaType, "image/") }

// Instructions appends them as a string. They come from the app's code, and
// so, unlike stored text, may not be valid UTF-8.
func (b *Body) Instructions(req *model.Request) *Body {
	if !utf8.ValidString(req.Instructions) {
		return b.Quote(strings.ToValidUTF8(req.Instructions, "\ufffd"))
	}
	return b.Quote(req.Instructions)
}
