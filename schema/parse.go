package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/internal/jsonlimit"
)

const (
	maxSchemaBytes = 64 << 10
	maxSchemaNodes = 1000
)

// Parse reads a JSON Schema (2020-12) whose root is an object. The schema may
// be untrusted: it is limited to 64 KiB, 1,000 subschemas and 24 levels, and
// input that it would take long to validate is refused as too large.
//
// References within the document are written out, and any other is an error.
// "x-multiline" and "x-secret" do what the multiline and secret tags do.
func Parse(raw []byte) (*Schema, error) {
	if len(raw) > maxSchemaBytes {
		return nil, fmt.Errorf("the schema is over %d KiB: shorten it", maxSchemaBytes>>10)
	}
	if !jsonlimit.Valid(raw) || !utf8.Valid(raw) {
		return nil, fmt.Errorf("the schema is not well-formed JSON of at most %d levels", jsonlimit.MaxDepth)
	}
	in := inliner{root: gjson.ParseBytes(raw)}
	document, _ := in.schema(in.root, 0).(object)
	if in.err != nil {
		return nil, in.err
	}
	keywords := document.index()
	if keywords["type"] != typeObject {
		return nil, errors.New(`the schema's root must have "type":"object"`)
	}
	for _, key := range []string{"oneOf", "anyOf", "allOf", "enum", "not"} {
		if keywords[key] != nil {
			return nil, fmt.Errorf("providers refuse %s at a schema's root: move it into a property", key)
		}
	}
	if _, ok := keywords["properties"]; !ok {
		document.set("properties", object{})
	}
	var p parser
	root := p.node(document, "")
	if p.err != nil {
		return nil, p.err
	}
	c := checker{parsed: true}
	c.prepare(root, "")
	return c.build(root, document, document)
}

// A parser makes nodes of what a schema says about types. The validator gets
// the whole document, so a keyword that is skipped here still holds.
type parser struct {
	instructions int // in all patterns so far
	err          error
}

func (p *parser) node(schema any, name string) *Node {
	n := &Node{Name: name}
	o, _ := schema.(object)
	keywords := o.index()
	if only := onlyBranch(keywords); only != nil {
		n = p.node(only, name)
		n.nullable = n.nullable || keywords["allOf"] == nil
		n.weight.own += 2 * schemaCost
	} else {
		p.shape(n, keywords)
		p.weigh(n, o)
	}
	n.describe(keywords)
	return n
}

// onlyBranch returns the schema that a wrapper stands for, as generators write
// {"anyOf":[schema,{"type":"null"}]} and {"allOf":[schema]}.
func onlyBranch(keywords map[string]any) object {
	var branches []any
	for key, v := range keywords {
		if key == "anyOf" || key == "oneOf" || key == "allOf" {
			list, _ := v.([]any)
			branches = append(branches, list...)
		} else if !slices.Contains(annotations, key) && !strings.HasPrefix(key, "x-") {
			return nil
		}
	}
	if i := slices.IndexFunc(branches, func(branch any) bool { return plain(branch) == `{"type":"null"}` }); i >= 0 {
		branches = slices.Delete(branches, i, i+1)
	}
	if len(branches) != 1 {
		return nil
	}
	only, _ := branches[0].(object)
	return only
}

func (p *parser) shape(n *Node, keywords map[string]any) {
	n.Enum, _ = keywords["enum"].([]any)
	if only, ok := keywords["const"]; ok {
		n.Enum = []any{only}
	}
	n.Enum = slices.DeleteFunc(slices.Clone(n.Enum), func(v any) bool { return v == nil })
	if len(n.Enum) == 0 {
		n.Enum = nil
	}
	n.Type, n.nullable = typeOf(keywords, n.Enum)
	for _, k := range n.keywords() {
		if v, ok := keywords[k.name]; ok {
			parseInto(k.field, plain(v)) // the compiler reports what is malformed
		}
	}
	open := false
	for key, v := range keywords {
		switch {
		case key == "items" && keywords["prefixItems"] == nil:
			n.Items = p.node(v, "")
		case key == "additionalProperties" && keywords["patternProperties"] == nil:
			if v != false {
				n.Values = p.node(v, "")
			}
		case key != "properties" && len(subschemas(key, v)) > 0:
			open = true // other keywords may declare more properties
		}
	}
	properties, declares := keywords["properties"].(object)
	for _, m := range properties {
		n.Properties = append(n.Properties, p.node(m.value, m.key))
	}
	required, _ := keywords["required"].([]any)
	for _, v := range required {
		name, _ := v.(string)
		if n.Required = append(n.Required, name); n.Property(name) == nil && len(n.Properties) < maxSchemaNodes {
			n.Properties = append(n.Properties, &Node{Name: name, nullable: true})
		}
	}
	if n.Type == typeObject && n.Values == nil && (open || !declares && keywords["additionalProperties"] == nil) {
		n.Values = &Node{nullable: true}
	}
}

// typeOf returns the one type that keywords allow besides null, or "".
func typeOf(keywords map[string]any, enum []any) (name string, nullable bool) {
	switch t := keywords["type"].(type) {
	case string:
		return strings.TrimPrefix(t, "null"), t == "null"
	case []any:
		others := slices.DeleteFunc(slices.Clone(t), func(v any) bool { return v == "null" })
		if len(others) == 1 {
			name, _ = others[0].(string)
		}
		return name, len(others) < len(t)
	}
	all := func(is func(any) bool) bool {
		return enum != nil && !slices.ContainsFunc(enum, func(v any) bool { return !is(v) })
	}
	switch {
	case keywords["properties"] != nil:
		name = typeObject
	case all(func(v any) bool { _, ok := v.(string); return ok }):
		name = typeString
	case all(func(v any) bool { _, ok := v.(json.Number); return ok }):
		name = typeNumber
	}
	return name, true
}

func (n *Node) describe(keywords map[string]any) {
	if title, ok := keywords["title"].(string); ok {
		n.Title = title
	}
	if description, ok := keywords["description"].(string); ok {
		n.Description = description
	}
	if v := keywords["default"]; v != nil {
		n.Default = v
	}
	n.Multiline = n.Multiline || keywords["x-multiline"] == true
	if secret, ok := keywords["x-secret"].(bool); ok {
		n.Secret = &secret
	}
}

// subschemas returns the schemas that one keyword holds, with any names.
func subschemas(key string, v any) (held object) {
	switch {
	case slices.Contains(holdOne, key):
		return object{{"", v}}
	case slices.Contains(holdNamed, key):
		held, _ = v.(object)
	case slices.Contains(holdList, key):
		list, _ := v.([]any)
		for _, item := range list {
			held = append(held, member{"", item})
		}
	}
	return held
}
