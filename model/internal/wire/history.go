package wire

import (
	"cmp"
	"encoding/json"
	"hash/fnv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/text"
	"github.com/pageact/pageact/model"
)

// A Message is a message in a form that every provider takes. The two roles
// alternate, but that a step may follow the results of another; the first and
// the last are the person's, or results; and none is empty.
type Message struct {
	// User is set for the person's message, whose Text is never blank.
	User bool
	// Age counts the turns after this one. It is -1 for a message that was
	// made up to keep the roles in order.
	Age   int
	Text  string
	Note  string
	Files []conversation.File
	Calls []Call
	// Parts is what the provider wants back, if it may be sent.
	Parts Parts
}

// Recent reports whether the person wrote m in this turn or the one before.
// Those are where the cache is written now, and where it was written last.
func (m *Message) Recent() bool { return m.User && (m.Age == 0 || m.Age == 1) }

// A Call has an id that the wire takes and no other call has, a well-formed
// name, and an object as its arguments.
type Call struct {
	ID, Name, Arguments, Result string
	IsError                     bool
}

var say = text.Printer{}.Say

// Messages passes the history in req to write, one message at a time.
func (b *Body) Messages(req *model.Request, write func(*Body, *Message)) {
	age := 0
	for _, stored := range req.Messages {
		if stored.Role == conversation.User {
			age++
		}
	}
	var m Message
	fill := func(user bool, key string) {
		m = Message{User: user, Age: -1, Text: say(key)}
		write(b, &m)
	}
	modelsMove := false
	for i, stored := range req.Messages {
		switch {
		case stored.Role == conversation.User:
			if modelsMove {
				fill(false, "model.wire.unanswered")
			}
			age--
			b.person(&m, stored, age, req.Note)
			write(b, &m)
			if modelsMove = true; age == 0 {
				b.bind(req.Messages[i+1:])
			}
		case len(stored.Calls) > 0 || !Blank(stored.Text):
			if !modelsMove {
				fill(true, "model.wire.continue")
			}
			m = Message{Age: age, Text: stored.Text, Calls: b.cleanCalls(stored.Calls), Parts: b.replay(stored, age)}
			write(b, &m)
			modelsMove = len(stored.Calls) > 0
		}
	}
	if !modelsMove {
		fill(true, "model.wire.continue")
	}
}

func (b *Body) person(m *Message, stored *conversation.Message, age int, note string) {
	*m = Message{User: true, Age: age, Text: stored.Text, Files: stored.Files}
	if age == 0 && !Blank(note) {
		m.Note = strings.ToValidUTF8(note, "\ufffd")
	}
	if age > 0 && len(m.Files) > 0 {
		b.sent.oldFiles = !b.omit.oldFiles
		if b.omit.oldFiles {
			for _, f := range m.Files {
				m.Text += "\n" + say("model.wire.unreadable", "name", cmp.Or(f.Name, f.MediaType))
			}
			m.Files = nil
		}
	}
	if Blank(m.Text) {
		m.Text = say("model.wire.continue")
	}
}

func (b *Body) cleanCalls(stored []conversation.Call) []Call {
	b.calls = b.calls[:0]
	for i := range stored {
		call := &stored[i]
		b.calls = append(b.calls, Call{b.callID(call), cleanName(call.Name), cleanArguments(call.Arguments), call.Result, call.IsError})
	}
	return b.calls
}

// callID depends only on the call and those before it, so that the start of a
// request stays the same as the thread grows.
func (b *Body) callID(call *conversation.Call) string {
	id, seed := call.ProviderID, call.ID
	for {
		if known := len(b.usedIDs); id != "" && b.client.dialect.AcceptsID(id) {
			if b.usedIDs[id] = struct{}{}; len(b.usedIDs) > known {
				return id
			}
		}
		id = deriveID(seed)
		seed = id
	}
}

// deriveID returns nine letters or digits, which every provider takes.
func deriveID(seed string) string {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	hash := fnv.New64a()
	hash.Write([]byte(seed))
	var id [9]byte
	for i, n := 0, hash.Sum64(); i < len(id); i, n = i+1, n/uint64(len(alphabet)) {
		id[i] = alphabet[n%uint64(len(alphabet))]
	}
	return string(id[:])
}

// IsName reports whether s is 1 to 64 letters, digits, underscores or hyphens.
func IsName(s string) bool {
	for i := range len(s) {
		if !inName(rune(s[i])) {
			return false
		}
	}
	return s != "" && len(s) <= 64
}

func inName(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}

func cleanName(name string) string {
	if IsName(name) {
		return name
	}
	name = strings.Map(func(r rune) rune {
		if inName(r) {
			return r
		}
		return '_'
	}, name)
	return cmp.Or(name[:min(len(name), 64)], "_")
}

// cleanArguments gives up on what a server could not parse. The call's result
// has told the model what was wrong.
func cleanArguments(arguments string) string {
	if arguments == "{}" || !isObject(arguments) {
		return "{}"
	}
	if strings.Contains(arguments, `\ud`) || strings.Contains(arguments, `\uD`) {
		// Half a surrogate pair is valid to Go, which replaces it, but not to providers.
		decoder := json.NewDecoder(strings.NewReader(arguments))
		decoder.UseNumber()
		var value any
		_ = decoder.Decode(&value)      // validated above
		clean, _ := json.Marshal(value) // and just decoded
		return string(clean)
	}
	return arguments
}

// Tokens reads a count of tokens.
func Tokens(count gjson.Result) int {
	return int(min(max(count.Int(), 0), 1<<28))
}
