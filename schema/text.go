package schema

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/internal/jsonlimit"
)

var booleans = map[string]bool{
	"true": true, "yes": true, "y": true, "on": true, "1": true, "ja": true, "wahr": true, "oui": true, "vrai": true,
	"sí": true, "si": true, "verdadero": true, "是": true, "はい": true, "نعم": true,
	"false": false, "no": false, "n": false, "off": false, "0": false, "nein": false, "falsch": false, "non": false,
	"faux": false, "falso": false, "否": false, "いいえ": false, "لا": false,
}

// text reads s as n's type. boxed is s too: returning it saves an allocation.
func (r *reader) text(n *Node, boxed any, s string) any {
	switch {
	case n.Type == "" && n.Enum == nil, n.freeText(), slices.Contains(n.Enum, boxed):
		return boxed
	case n.numeric():
		return r.spelledNumber(n, s)
	case n.Type == typeBoolean:
		if b, ok := booleans[looseSpelling(s)]; ok {
			return b
		}
		return boxed
	case n.Type == typeObject, n.Type == typeArray:
		// Text areas hold JSON, and some models quote it.
		if inner := gjson.Parse(s); (inner.IsObject() || inner.IsArray()) && jsonlimit.Valid([]byte(s)) {
			r.unpacked = true
			return r.value(n, r.decode(inner))
		}
		return boxed
	}
	if n.Enum != nil {
		if choice := n.spellings[looseSpelling(s)]; choice != nil {
			return choice
		}
	}
	if n.Type == "" {
		return boxed
	}
	switch n.Format {
	case formatDate, formatDateTime, formatTime:
		clean, problem := r.moment(n.Format, s)
		if problem != "" {
			return r.fail(string(problem))
		}
		return clean
	case "uuid":
		return strings.ToLower(fold(s))
	case "email", "hostname", "ipv4", "ipv6":
		return fold(s)
	}
	return strings.TrimFunc(s, invisible)
}

// decoded tries v on n's Go type, and takes that type's own spelling of it if
// nothing is lost that way.
func (r *reader) decoded(n *Node, v any) any {
	s, isText := v.(string)
	if n.Type == typeString && !isText {
		return v
	}
	first, ok := decodeInto(n.goType, appendValue(nil, n, v))
	switch {
	case !ok && n.goType == durationType:
		return r.fail("duration")
	case !ok && n.Format != "":
		return r.fail(formatFault(n.Format))
	case !ok:
		return r.fail("invalid")
	case n.Type != typeString || n.Format != "" || n.Pattern != "" || slices.Contains(n.Enum, v):
		return v
	}
	if spelled := respell(first); spelled != s && spelled != "" {
		if again, ok := decodeInto(n.goType, appendValue(nil, nil, spelled)); ok && reflect.DeepEqual(first, again) {
			return spelled
		}
	}
	return v
}

// decodeInto runs the app's own unmarshallers, whose errors may quote the
// value and whose panics must not end the process.
func decodeInto(t reflect.Type, raw []byte) (pointer any, ok bool) {
	defer func() { _ = recover() }()
	pointer = reflect.New(t).Interface()
	return pointer, json.Unmarshal(raw, pointer) == nil
}

// respell returns "" unless pointer's type marshals as text.
func respell(pointer any) string {
	defer func() { _ = recover() }()
	if m, ok := pointer.(encoding.TextMarshaler); ok {
		if spelled, err := m.MarshalText(); err == nil {
			return string(spelled)
		}
	}
	return ""
}

// invisible is true of spaces, and of the direction marks that come along when
// a value is copied from a page.
func invisible(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

// fold trims s, and maps to ASCII what other keyboards type for digits, signs
// and spaces.
func fold(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r <= unicode.MaxASCII:
			return r
		case invisible(r):
			return -1
		case r >= '！' && r <= '～':
			return r - '！' + '!'
		case r == '−':
			return '-'
		case r == '’':
			return '\''
		}
		// Arabic-Indic, Persian, Devanagari, Bengali and Thai digits.
		for _, zero := range [...]rune{0x660, 0x6F0, 0x966, 0x9E6, 0xE50} {
			if r >= zero && r <= zero+9 {
				return r - zero + '0'
			}
		}
		return r
	}, s))
}

// looseSpelling is the same for "In progress", "in-progress" and "IN_PROGRESS".
func looseSpelling(s string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' {
			return '_'
		}
		return unicode.ToLower(r)
	}, fold(s))
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func allDigits(s string) bool { return s != "" && strings.TrimLeft(s, "0123456789") == "" }
