package wire

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/pageact/pageact/conversation"
)

// Parts is the Data of a Native: what a provider sent in a step and wants
// back, in order. Each line is a tag and some JSON, which is replayed without
// being parsed. Calls are stored beside it, so a line only marks their place.
type Parts []byte

const (
	itemTag = 'i'
	callTag = 'c'
)

// AddItem adds json, to be replayed as it is.
func (p *Parts) AddItem(json string) { p.add(itemTag, json) }

// AddCall marks the place of the next call, and holds its further fields.
func (p *Parts) AddCall(fields string) { p.add(callTag, fields) }

func (p *Parts) add(tag byte, json string) {
	// In valid JSON, a line break is only ever white space.
	json = strings.ToValidUTF8(strings.ReplaceAll(json, "\n", " "), "\ufffd")
	*p = append(append(append(*p, tag), json...), '\n')
}

// WriteStep goes through a step in the order in which the provider sent it.
// For one that has no Parts, that is its words, if any, and then its calls.
func (m *Message) WriteStep(item func(json []byte), words func(), call func(c *Call, fields []byte)) {
	if m.Parts == nil && !Blank(m.Text) {
		words()
	}
	next := 0
	for line := range bytes.Lines(m.Parts) {
		if json := line[1 : len(line)-1]; line[0] == callTag {
			call(&m.Calls[next], json)
			next++
		} else {
			item(json)
		}
	}
	for ; next < len(m.Calls); next++ {
		call(&m.Calls[next], nil)
	}
}

// fits reports whether p is well formed, and marks that many calls.
func (p Parts) fits(calls int) bool {
	for line := range bytes.Lines(p) {
		if line[0] != itemTag && line[0] != callTag || line[len(line)-1] != '\n' {
			return false
		}
		if line[0] == callTag {
			calls--
		}
	}
	return calls == 0
}

// A binding names a run of steps whose reasoning stands together: the prompt
// up to the turn's first step, and the step at which the run began. Bound
// reasoning may be dropped from the oldest end, but never be put back, so
// only the newest run is sent, and only while the prompt is the same.
type binding struct {
	prompt  uint32
	first   int
	name    string // of the run that goes on, if one does
	dropped bool   // the turn has steps of an older run
}

func (b binding) String() string { return fmt.Sprintf("%08x.%d", b.prompt, b.first) }

// bind is called once the prompt is written, with the turn's steps so far.
func (b *Body) bind(steps []*conversation.Message) {
	if !b.client.dialect.Bound {
		return
	}
	// A checksum is enough: should two collide, the provider refuses the request, which is then retried.
	b.binding = binding{prompt: crc32.ChecksumIEEE(b.buf[len(b.client.opening):]), first: len(steps)}
	newest := ""
	for _, step := range steps {
		if step.Native != nil && step.Native.Source == b.client.source {
			newest = step.Native.Binding
		}
	}
	if newest == "" {
		return
	}
	if prompt, _, _ := strings.Cut(b.binding.String(), "."); strings.HasPrefix(newest, prompt) && !b.omit.reasoning {
		b.binding.name = newest
	} else {
		b.binding.dropped = true
	}
}

// replay returns the parts of a step that may be sent. Reasoning that was
// bound in an earlier turn never may: that turn's note is no longer there.
func (b *Body) replay(step *conversation.Message, age int) Parts {
	native := step.Native
	if native == nil || len(native.Data) == 0 || native.Source != b.client.source || b.omit.reasoning {
		return nil
	}
	if b.client.dialect.Bound && (age > 0 || native.Binding != b.binding.name) || !Parts(native.Data).fits(len(step.Calls)) {
		return nil
	}
	b.sent.reasoning = true
	return native.Data
}

func (c *Client) native(parts Parts, bound binding, goesOn bool) *conversation.Native {
	// With no parts, a Native still records that the older run was dropped.
	if c.dialect.Bound && !goesOn || len(parts) == 0 && !bound.dropped {
		return nil
	}
	native := &conversation.Native{Source: c.source, Binding: bound.name, Data: parts}
	if c.dialect.Bound && bound.name == "" {
		native.Binding = bound.String()
	}
	return native
}
