package openai

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/model/internal/wire"
)

// calls joins fragments into calls. Servers send them with no index, all at
// index 0, interleaved, whole, without ids, or with id and name repeated.
type calls []*call

type call struct {
	index        int // -1 if it came without one
	id, name     string
	arguments    wire.Text
	extraContent string
}

type fragment struct {
	index           int
	id, name, extra string
	arguments       gjson.Result
}

func readFragment(object gjson.Result) fragment {
	f := fragment{index: -1}
	for key, value := range object.ForEach {
		switch {
		case key.Str == "index" && value.Type == gjson.Number:
			f.index = int(value.Int())
		case key.Str == "id":
			f.id = wire.String(value)
		case key.Str == "extra_content" && value.IsObject():
			f.extra = value.Raw
		case key.Str == "function":
			f.name, f.arguments = wire.String(value.Get("name")), value.Get("arguments")
		}
	}
	return f
}

func (cs *calls) add(s *wire.Stream, n *news, object gjson.Result) error {
	f := readFragment(object)
	bare := f.id == "" && f.name == "" && f.extra == "" && f.arguments.Type != gjson.JSON
	if bare && f.arguments.Str == "" {
		return nil
	}
	c := cs.continued(&f)
	if c == nil {
		c = &call{index: f.index}
		*cs = append(*cs, c)
		if err := s.Hold(0); err != nil {
			return err
		}
	}
	n.add(s, &c.arguments, f.arguments)
	if bare {
		return nil
	}
	n.other()
	if c.id == "" {
		c.id = f.id
	}
	if c.name == "" {
		c.name = f.name
	}
	if f.extra != "" {
		c.extraContent = strings.Clone(f.extra)
	}
	if f.arguments.Type == gjson.JSON { // some servers send the object itself
		c.arguments.Set(f.arguments.Raw)
	}
	return s.Count(len(object.Raw))
}

// continued returns the call that f goes on with, or nil if f starts one.
func (cs calls) continued(f *fragment) *call {
	for _, c := range slices.Backward(cs) {
		// Servers that give every call one index still tell them apart by id.
		if f.index >= 0 && c.index != f.index || f.id != "" && c.id != "" && c.id != f.id {
			continue
		}
		opens := f.arguments.Type == gjson.JSON || strings.HasPrefix(strings.TrimSpace(f.arguments.Str), "{")
		switch {
		case f.name == "" || c.name == "":
			return c
		case f.name != c.name:
			return nil
		case f.id != "" && c.id == f.id && !opens:
			return c
		case (opens || f.id != "") && c.arguments.IsObject():
			return nil
		}
		return c
	}
	// A signature may come alone, under an index that no call has.
	if len(cs) > 0 && f.id == "" && f.name == "" && f.arguments.Str == "" && f.arguments.Type != gjson.JSON {
		return cs[0]
	}
	return nil
}

// details joins OpenRouter's reasoning_details, whose text comes in pieces
// and whose signature comes last.
type details []*detail

type detail struct {
	kind, index string
	fields      map[string]json.RawMessage
	textField   string
	text        wire.Text
}

func (ds *details) add(s *wire.Stream, piece gjson.Result) error {
	if !piece.IsObject() {
		return nil
	}
	kind, index := piece.Get("type").Str, piece.Get("index").Raw
	var d *detail
	if n := len(*ds); n > 0 {
		d = (*ds)[n-1]
	}
	if d == nil || d.textField == "" || d.kind != kind || d.index != index {
		d = &detail{kind: kind, index: index, fields: map[string]json.RawMessage{}}
		if kind == "reasoning.text" || kind == "reasoning.summary" {
			d.textField = strings.TrimPrefix(kind, "reasoning.")
		}
		*ds = append(*ds, d)
		if err := s.Hold(len(piece.Raw)); err != nil {
			return err
		}
	}
	kept := 0
	for key, value := range piece.ForEach {
		old := string(d.fields[key.Str])
		if key.Str == d.textField {
			s.Add(&d.text, value)
		} else if old == "" || old == "null" || old == `""` && value.Str != "" {
			d.fields[wire.String(key)] = json.RawMessage(value.Raw)
			kept += len(key.Raw) + len(value.Raw)
		}
	}
	return s.Count(kept)
}

func (ds details) String() string {
	all := make([]map[string]json.RawMessage, len(ds))
	for i, d := range ds {
		if all[i] = d.fields; d.textField != "" {
			d.fields[d.textField] = json.RawMessage(wire.Quote(d.text.String()))
		}
	}
	array, _ := json.Marshal(all) // every value was validated with its event
	return string(array)
}
