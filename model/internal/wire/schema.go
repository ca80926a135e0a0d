package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An object is a JSON object whose order is kept, since models follow it.
type object []member

type member struct{ key, json string }

func (o *object) add(key, json string) {
	if !slices.ContainsFunc(*o, func(m member) bool { return m.key == key }) {
		*o = append(*o, member{key, json})
	}
}

func (o object) String() string {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = Quote(m.key) + ":" + m.json
	}
	return "{" + strings.Join(members, ",") + "}"
}

// offeredSchema returns what a provider takes of a tool's schema. That may
// allow more than the schema does, which is safe: calls are validated here.
func offeredSchema(schema string, plain, patterns bool) string {
	root := gjson.Parse(schema)
	offered := object{{"type", `"object"`}, {"properties", ""}}
	var properties object
	gather := func(from gjson.Result) {
		for name, property := range from.Get("properties").ForEach {
			properties.add(name.Str, property.Raw)
		}
	}
	gather(root)
	gather(resolve(root, root))
	for key, value := range root.ForEach {
		switch {
		case key.Str == "oneOf", key.Str == "anyOf", key.Str == "allOf":
			for _, branch := range value.Array() {
				gather(resolve(root, branch))
			}
		case value.Type != gjson.Null && !slices.Contains([]string{"enum", "const", "not", "$ref", "$schema"}, key.Str):
			offered.add(key.Str, value.Raw)
		}
	}
	offered[1].json = properties.String()
	if !plain && patterns {
		return offered.String()
	}
	return (&simplifier{root: root, budget: 200, patterns: patterns}).simplify(gjson.Parse(offered.String()), 0)
}

// resolve returns what node refers to inside root, or else node.
func resolve(root, node gjson.Result) gjson.Result {
	pointer, ok := strings.CutPrefix(node.Get("$ref").Str, "#")
	if !ok {
		return node
	}
	for _, key := range strings.Split(pointer, "/")[1:] {
		root = root.Get(gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(key)))
	}
	return root
}

// A simplifier rewrites a schema in the OpenAPI subset that Gemini takes.
type simplifier struct {
	root     gjson.Result
	budget   int  // how many more references may be written out
	patterns bool // whether they stay keywords
}

var plainKeywords = []string{
	"title", "description", "default", "nullable", "minimum", "maximum", "minLength", "maxLength", "pattern",
	"minItems", "maxItems", "minProperties", "maxProperties",
}

func (s *simplifier) simplify(node gjson.Result, references int) string {
	var plain object
	var rules []string
	sources := []gjson.Result{node}
	if node.Get("$ref").Exists() && references < 3 && s.budget > 0 {
		sources, references, s.budget = append(sources, resolve(s.root, node)), references+1, s.budget-1
	}
	for _, source := range sources {
		if source.IsObject() {
			rules = append(rules, s.copyKeywords(&plain, source, references)...)
		}
	}
	if len(rules) > 0 {
		// The model still reads what cannot be said in a keyword.
		description := gjson.Get(plain.String(), "description").Str + " (" + strings.Join(rules, ", ") + ")"
		plain = slices.DeleteFunc(plain, func(m member) bool { return m.key == "description" })
		plain.add("description", Quote(strings.TrimSpace(description)))
	}
	return plain.String()
}

// copyKeywords adds what Gemini takes of node to plain, and returns the rules
// that it had to leave out.
func (s *simplifier) copyKeywords(plain *object, node gjson.Result, references int) (rules []string) {
	kind := ""
	for _, name := range node.Get("type").Array() {
		if name.Str == "null" {
			plain.add("nullable", "true")
		} else if kind == "" {
			kind = name.Str
			plain.add("type", name.Raw)
		}
	}
	for key, value := range node.ForEach {
		switch key := key.Str; {
		case key == "pattern" && !s.patterns:
			rules = append(rules, key+": "+value.Raw)
		case slices.Contains(plainKeywords, key), key == "format" && value.Str == "date-time",
			key == "enum" && kind == "string" && !slices.ContainsFunc(value.Array(), func(v gjson.Result) bool { return v.Str == "" }),
			key == "required" && kind == "object":
			plain.add(key, value.Raw)
		case key == "properties" && kind == "object":
			var properties object
			for name, property := range value.ForEach {
				properties.add(name.Str, s.simplify(property, references))
			}
			plain.add(key, properties.String())
		case key == "anyOf", key == "oneOf":
			var branches []string
			for _, branch := range value.Array() {
				branches = append(branches, s.simplify(branch, references))
			}
			plain.add("anyOf", "["+strings.Join(branches, ",")+"]")
		case slices.Contains([]string{"enum", "const", "format", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems"}, key),
			key == "additionalProperties" && value.IsObject():
			rules = append(rules, key+": "+value.Raw)
		}
	}
	if kind == "array" {
		plain.add("items", s.simplify(node.Get("items"), references))
	}
	return rules
}
