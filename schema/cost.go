package schema

import (
	"fmt"
	"regexp/syntax"
	"slices"
)

// A small schema can still be slow on large input: a hundred branches, each
// tried on every item. So the work is estimated first, in steps of a regexp.
const (
	maxWork         = 100_000_000
	schemaCost      = 150 // one subschema, or one exact comparison of numbers
	lookupCost      = 4   // one declared property, in one object
	maxPattern      = 1000
	maxInstructions = 20_000
)

// A weight is what validating against a node costs, apart from its Properties,
// Items and Values.
type weight struct {
	own      int64 // once for the value
	perValue int64 // for each value inside it too
	perByte  int64 // for each byte of text inside it
}

func (p *parser) weigh(n *Node, keywords object) {
	n.weight.own += schemaCost
	for _, m := range keywords {
		list, _ := m.value.([]any)
		switch m.key {
		case "pattern":
			n.weight.perByte += p.pattern(n.Pattern)
		case "format":
			n.weight.perByte += 4
		case "required", "dependentRequired":
			names, _ := measure(m.value)
			n.weight.own += 10 * int64(names)
		case "uniqueItems":
			n.weight.perValue += schemaCost
			n.weight.perByte++
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
			n.weight.own += schemaCost
		case "const":
			list = []any{m.value}
			fallthrough
		case "enum":
			for _, choice := range list {
				values, _ := measure(choice)
				if _, cheap := choice.(string); !cheap {
					values *= schemaCost
				}
				n.weight.own += int64(values)
			}
		case "properties":
		default:
			p.weighHidden(n, m, keywords)
		}
	}
}

// weighHidden adds the subschemas that normalising does not follow, as if each
// applied to everything in the value.
func (p *parser) weighHidden(n *Node, m member, keywords object) {
	has := func(key string) bool {
		return slices.ContainsFunc(keywords, func(other member) bool { return other.key == key })
	}
	if m.key == "items" && !has("prefixItems") || m.key == "additionalProperties" && !has("patternProperties") {
		return
	}
	for _, sub := range subschemas(m.key, m.value) {
		if m.key == "patternProperties" {
			n.weight.perByte += p.pattern(sub.key)
		}
		hidden := p.node(sub.value, "")
		n.hidden = append(n.hidden, hidden)
		n.weight.absorb(hidden)
	}
}

func (w *weight) absorb(n *Node) {
	if n == nil {
		return
	}
	w.perValue += n.weight.own + n.weight.perValue
	w.perByte += n.weight.perByte + 1
	for _, inner := range append(slices.Clip(n.Properties), n.Items, n.Values) {
		w.absorb(inner)
	}
}

// pattern returns the size of a pattern's program.
func (p *parser) pattern(pattern string) int64 {
	if p.err != nil {
		return 0
	}
	if len(pattern) > maxPattern {
		p.err = fmt.Errorf("a pattern is over %d bytes: shorten it", maxPattern)
		return 0
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		p.err = fmt.Errorf("write each pattern in the syntax of Go's regexp: %w", err)
		return 0
	}
	program, _ := syntax.Compile(parsed.Simplify()) // it has no errors to return
	if p.instructions += len(program.Inst); p.instructions > maxInstructions {
		p.err = fmt.Errorf("the patterns are too large, up to %.80q: use maxLength in place of long repeats", pattern)
	}
	return int64(len(program.Inst))
}

// affordable adds the cost of validating v, and reports whether the sum is
// still within bounds.
func (r *reader) affordable(n *Node, v any) bool {
	if n == nil || r.work > maxWork {
		return r.work <= maxWork
	}
	r.work += n.weight.own
	if n.weight.perValue+n.weight.perByte > 0 {
		values, bytes := measure(v)
		r.work += n.weight.perValue*int64(values) + n.weight.perByte*int64(bytes)
	}
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			r.affordable(n.Items, item)
		}
	case map[string]any:
		for key, item := range v {
			if p := n.byName[key]; p != nil {
				r.affordable(p, item)
			} else {
				r.affordable(n.Values, item)
			}
		}
	}
	return r.work <= maxWork
}
