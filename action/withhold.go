package action

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/internal/clip"
)

const withheld = "[withheld]"

var idKey = regexp.MustCompile(`(^|[_-])(?i:id)$|[a-z](ID|Id)$`)

// withhold keeps what the person typed in a form out of the model's result.
//
// A write's output may be made from those values in any way, as a slug is from
// a title, so only its ids are kept. A Read's output is the point of the call,
// so it loses only what repeats them.
func (c *Call) withhold(ctx context.Context, r *Result) {
	var typed private
	gjson.ParseBytes(c.Input).ForEach(func(key, value gjson.Result) bool {
		if slices.Contains(c.Asked, key.Str) {
			r.Filled = append(r.Filled, key.Str)
			for _, item := range value.Array() {
				if text := strings.ToLower(strings.TrimSpace(item.String())); text != "" && !item.IsBool() {
					typed = append(typed, text)
				}
			}
		}
		return true
	})
	hidden := c.set.Sentences(ctx).Say("model.withheld")
	if r.Ran == No && typed.in(r.Message) { // any other message is a fixed one, and must not become "not done"
		r.Message = hidden
	}
	for field, sentence := range r.Fields {
		if typed.in(sentence) {
			r.Fields[field] = hidden
		}
	}
	if r.Changed != nil {
		if evidence, _ := marshal(r.Changed); typed.inStrings(gjson.ParseBytes(evidence)) {
			r.Changed = nil
		}
	}
	if r.Output != nil {
		r.SetOutput(clip.JSON(nil, gjson.ParseBytes(r.Output), typed.in, func(key string, leaf gjson.Result) string {
			if slices.Contains(c.Asked, key) || typed.in(leaf.String()) || c.Effect != Read && !idKey.MatchString(key) {
				return withheld
			}
			return ""
		}))
	}
}

// private is a person's values, in lower case.
type private []string

// in reports whether text repeats one of p. A short value must be a whole word.
func (p private) in(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(p, func(value string) bool {
		if utf8.RuneCountInString(value) >= 3 {
			return strings.Contains(text, value)
		}
		return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \n.,:;@/()\"'“”", r) }), value)
	})
}

func (p private) inStrings(v gjson.Result) (found bool) {
	if v.Type != gjson.JSON {
		return v.Type == gjson.String && p.in(v.Str)
	}
	v.ForEach(func(_, item gjson.Result) bool {
		found = p.inStrings(item)
		return !found
	})
	return found
}
