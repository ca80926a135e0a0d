package wire

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Text joins the pieces of a streamed string. JSON libraries decode each
// piece alone, and so ruin a character whose halves come in two.
type Text struct {
	buf  []byte
	high rune // the first half of a surrogate pair, until the second comes
}

// Len returns the number of bytes so far.
func (t *Text) Len() int { return len(t.buf) }

// Set replaces the text.
func (t *Text) Set(s string) { *t = Text{buf: append(t.buf[:0], s...)} }

// Slice returns a part of the text so far, as valid UTF-8.
func (t *Text) Slice(from, to int) string {
	to = min(to, len(t.buf))
	return strings.ToValidUTF8(string(t.buf[min(from, to):to]), "\ufffd")
}

// String returns the whole text, as valid UTF-8.
func (t *Text) String() string { return t.Slice(0, len(t.buf)) }

// unescape appends the inside of a valid JSON string.
func (t *Text) unescape(escaped []byte) {
	for len(escaped) > 0 {
		if escaped[0] != '\\' {
			plain := bytes.IndexByte(escaped, '\\')
			if plain < 0 {
				plain = len(escaped)
			}
			t.abandonHalf()
			t.buf, escaped = append(t.buf, escaped[:plain]...), escaped[plain:]
			continue
		}
		r, size := escape(escaped)
		escaped = escaped[max(size, 1):]
		if pair := utf16.DecodeRune(t.high, r); pair != utf8.RuneError {
			r, t.high = pair, 0
		}
		if t.abandonHalf(); 0xd800 <= r && r < 0xdc00 {
			t.high = r
		} else {
			t.buf = utf8.AppendRune(t.buf, r)
		}
	}
}

func (t *Text) abandonHalf() {
	if t.high != 0 {
		t.buf, t.high = utf8.AppendRune(t.buf, utf8.RuneError), 0
	}
}

// settle makes the text after from valid UTF-8, but for a last character
// that is still to be completed, and returns where that one starts.
func (t *Text) settle(from int) int {
	if utf8.Valid(t.buf[from:]) {
		return len(t.buf)
	}
	end := len(t.buf) - 1
	for end > from && !utf8.RuneStart(t.buf[end]) {
		end--
	}
	if utf8.FullRune(t.buf[end:]) {
		end = len(t.buf)
	}
	open := string(t.buf[end:])
	t.buf = append(append(t.buf[:from], t.Slice(from, end)...), open...)
	return len(t.buf) - len(open)
}

// finish is settle for a text to which nothing more will come.
func (t *Text) finish(from int) int {
	t.abandonHalf()
	t.buf = append(t.buf[:from], t.Slice(from, len(t.buf))...)
	return len(t.buf)
}

// escape decodes the JSON escape at the start of data. Its size is 0 if it is
// malformed.
func escape(data []byte) (r rune, size int) {
	if len(data) >= 6 && data[1] == 'u' {
		var unit [2]byte
		if _, err := hex.Decode(unit[:], data[2:6]); err == nil {
			return rune(unit[0])<<8 | rune(unit[1]), 6
		}
	} else if len(data) >= 2 {
		if i := strings.IndexByte(`n"\/trbf`, data[1]); i >= 0 {
			return rune("\n\"\\/\t\r\b\f"[i]), 2
		}
	}
	return 0, 0
}

// IsObject reports whether the text so far is a whole JSON object.
func (t *Text) IsObject() bool {
	return bytes.HasSuffix(bytes.TrimSpace(t.buf), []byte("}")) && isObject(string(t.buf))
}
