package schema

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The keywords that hold subschemas, by how they hold them.
var (
	holdOne   = strings.Fields("items additionalItems additionalProperties propertyNames contains not if then else unevaluatedItems unevaluatedProperties contentSchema")
	holdList  = strings.Fields("allOf anyOf oneOf prefixItems")
	holdNamed = strings.Fields("properties patternProperties dependentSchemas")

	annotations = strings.Fields("title description default examples deprecated readOnly writeOnly $comment")
	// dropped have no meaning once references are written out.
	dropped = strings.Fields("$schema $id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $defs definitions")
)

// An inliner copies a schema with its references written out, within limits.
// What it returns cannot recurse, and is no larger than it looks.
type inliner struct {
	root         gjson.Result
	nodes, bytes int
	err          error
}

func (in *inliner) failf(format string, args ...any) {
	if in.err == nil {
		in.err = fmt.Errorf(format, args...)
	}
}

func (in *inliner) spend(bytes int) {
	if in.bytes += bytes; in.bytes > 2*maxSchemaBytes || in.nodes > maxSchemaNodes {
		in.failf("with its references written out, the schema is over %d subschemas or %d KiB: simplify it", maxSchemaNodes, 2*maxSchemaBytes>>10)
	}
}

// each calls f for j's members until something fails.
func (in *inliner) each(j gjson.Result, f func(key string, v gjson.Result)) {
	seen := map[string]bool{}
	j.ForEach(func(k, v gjson.Result) bool {
		key := unquote(k)
		if j.IsObject() && seen[key] {
			in.failf("the key %.80q appears twice in one object: keep one", key)
		}
		seen[key] = true
		in.spend(len(key) + 1)
		f(key, v)
		return in.err == nil
	})
}

func (in *inliner) schema(j gjson.Result, depth int) any {
	in.nodes++
	if in.spend(0); depth > maxNesting {
		in.failf("the schema refers to itself, or is over %d levels deep: flatten it", maxNesting)
	}
	if in.err != nil || !j.IsObject() {
		return in.literal(j)
	}
	out := object{}
	var target any
	in.each(j, func(key string, v gjson.Result) {
		switch {
		case slices.Contains(dropped, key):
		case key == "$ref":
			target = in.schema(in.resolve(v.Str), depth+1)
		case key == "$dynamicRef", key == "$recursiveRef", key == "dependencies", key == "format" && v.Str == "regex":
			in.failf("%s: %.40s is not supported: use the plain keywords of JSON Schema 2020-12", key, v.Raw)
		case v.IsArray() && (key == "items" || slices.Contains(holdList, key)):
			list := []any{}
			in.each(v, func(_ string, item gjson.Result) { list = append(list, in.schema(item, depth+1)) })
			out = append(out, member{strings.Replace(key, "items", "prefixItems", 1), list}) // draft 7's tuples
		case slices.Contains(holdOne, key):
			if key == "additionalItems" && j.Get("items").IsArray() {
				key = "items"
			}
			out = append(out, member{key, in.schema(v, depth+1)})
		case v.IsObject() && slices.Contains(holdNamed, key):
			named := object{}
			in.each(v, func(name string, item gjson.Result) { named = append(named, member{name, in.schema(item, depth+1)}) })
			out = append(out, member{key, named})
		default:
			out = append(out, member{key, in.literal(v)})
		}
	})
	return in.merge(out, target)
}

// merge joins a reference's target to the keywords that stood beside it.
func (in *inliner) merge(beside object, target any) any {
	keywords, ok := target.(object)
	if !ok && target != nil && target != true {
		return target
	}
	own := beside.index()
	for _, m := range keywords {
		if v, both := own[m.key]; !both {
			beside = append(beside, m)
		} else if !slices.Contains(annotations, m.key) && plain(v) != plain(m.value) {
			in.failf("%.80s stands both beside a $ref and in its target: use allOf", m.key)
		}
	}
	return beside
}

func (o object) index() map[string]any {
	index := make(map[string]any, len(o))
	for _, m := range o {
		index[m.key] = m.value
	}
	return index
}

// literal copies a value that is no schema.
func (in *inliner) literal(j gjson.Result) any {
	switch {
	case in.err != nil:
		return nil
	case j.IsArray():
		list := []any{}
		in.each(j, func(_ string, item gjson.Result) { list = append(list, in.literal(item)) })
		return list
	case j.IsObject():
		members := map[string]any{}
		in.each(j, func(key string, item gjson.Result) { members[key] = in.literal(item) })
		return members
	case j.Type == gjson.Number:
		number, problem := canonicalNumber(j.Raw)
		if problem != "" {
			in.failf("the number %.40s is too large or too precise: shorten it", j.Raw)
		}
		in.spend(len(number))
		return number
	}
	in.spend(len(j.Raw))
	return new(reader).decode(j)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func (in *inliner) resolve(ref string) gjson.Result {
	pointer, err := url.PathUnescape(ref)
	parts := strings.Split(pointer, "/")
	if err != nil || parts[0] != "#" {
		in.failf("$ref %.80q is not followed: put its target under $defs, and write #/$defs/name", ref)
		return gjson.Result{}
	}
	in.spend(len(ref))
	at := in.root
	for _, part := range parts[1:] {
		if at = at.Get(gjson.Escape(pointerEscapes.Replace(part))); !at.IsObject() && !at.IsArray() && !at.IsBool() {
			in.failf("$ref %.80q points at no schema: correct it", ref)
			break
		}
	}
	return at
}
