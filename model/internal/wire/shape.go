package wire

import "github.com/tidwall/gjson"

// A shape is a validated event with holes in it: one for its delta, and one
// for each counter or padding that no codec reads. Nearly every event of a
// reply has the shape of the one before. Such an event is valid if what fills
// the holes is, so the rest is compared and not parsed.
type shape struct {
	target *Text // nil when there is no shape
	holes  [4]hole
	count  int
	tail   string
}

type hole struct {
	before string
	kind   holeKind
}

type holeKind int

const (
	deltaHole holeKind = iota
	paddingHole
	counterHole
)

func (s *shape) learn(target *Text, event, delta gjson.Result) {
	s.target, s.count = target, 0
	at := len("{")
	cut := func(start, end int, kind holeKind) {
		s.holes[s.count] = hole{event.Raw[at:start], kind}
		s.count, at = s.count+1, end
	}
	for key, value := range event.ForEach {
		end := value.Index + len(value.Raw)
		switch {
		case value.Index <= delta.Index && delta.Index < end:
			cut(delta.Index+1, delta.Index+len(delta.Raw)-1, deltaHole)
		case s.count >= len(s.holes)-1:
		case value.Type == gjson.String && (key.Str == "obfuscation" || key.Str == "p"):
			cut(value.Index+1, end-1, paddingHole)
		case value.Type == gjson.Number && key.Str == "sequence_number":
			cut(value.Index, end, counterHole)
		}
	}
	s.tail = event.Raw[at:]
}

// match returns the delta in data, still escaped, if data has the shape.
func (s *shape) match(data []byte) (delta []byte, ok bool) {
	if s.target == nil {
		return nil, false
	}
	for _, h := range s.holes[:s.count] {
		if len(data) < len(h.before) || string(data[:len(h.before)]) != h.before {
			return nil, false
		}
		data = data[len(h.before):]
		var n int
		if h.kind == counterHole {
			n = counterLength(data)
		} else {
			n = stringLength(data)
		}
		if n < 0 {
			return nil, false
		}
		if h.kind == deltaHole {
			delta = data[:n]
		}
		data = data[n:]
	}
	return delta, string(data) == s.tail
}

// counterLength returns the length of the whole number at the start of data, or -1.
func counterLength(data []byte) int {
	n := 0
	for n < len(data) && '0' <= data[n] && data[n] <= '9' {
		n++
	}
	if n == 0 || n > 1 && data[0] == '0' {
		return -1
	}
	return n
}

// stringLength returns where the JSON string that data is inside ends, or -1
// if it is malformed.
func stringLength(data []byte) int {
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			return i
		case c < ' ':
			return -1
		case c == '\\':
			_, size := escape(data[i:])
			if size == 0 {
				return -1
			}
			i += size - 1
		}
	}
	return -1
}
