package wire

import (
	"math/bits"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/internal/jsonlimit"
)

// Blank reports whether s is empty or all white space.
func Blank(s string) bool { return strings.TrimSpace(s) == "" }

// String returns value, as valid UTF-8 that shares no memory with its event,
// or "" if it is not a string.
func String(value gjson.Result) string {
	return strings.Clone(strings.ToValidUTF8(value.Str, "\ufffd"))
}

// Quote returns s as a JSON string.
func Quote(s string) string { return string(appendQuoted(nil, s)) }

func valid(s string) bool { return jsonlimit.Valid([]byte(s)) }

func isObject(s string) bool { return strings.HasPrefix(strings.TrimSpace(s), "{") && valid(s) }

func appendQuoted(dst []byte, s string) []byte {
	return append(appendEscaped(append(dst, '"'), s), '"')
}

// appendEscaped appends the inside of a JSON string. Most of a request is
// history that passes through here, so it looks at eight bytes at a time.
func appendEscaped(dst []byte, s string) []byte {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	start := 0
	for i := 0; i < len(s); i++ {
		for ; i+8 <= len(s); i += 8 {
			b := s[i : i+8]
			w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
				uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
			if special := ((w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) &^ w & tops; special != 0 {
				i += bits.TrailingZeros64(special) / 8
				break
			}
		}
		if i == len(s) {
			break
		}
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, start = append(dst, s[start:i]...), i+1
		switch {
		case c >= ' ':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, '\\', 'n')
		default:
			dst = append(dst, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&15])
		}
	}
	return append(dst, s[start:]...)
}
