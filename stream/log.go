// Package stream writes the Vercel UI message stream that useChat reads.
//
// A reply's parts go into a [Log], which never touches a socket; each request
// that wants them has a [Follower]. The Log's methods and this package's types
// are the allowlist: there is no way to send a server action's arguments or
// output, a model's reasoning, or usage.
package stream

import (
	"slices"
	"sync"
)

// An Audience is which of a log's followers get a part.
type Audience int

// The audiences.
const (
	Everyone Audience = iota
	// Starter is the request that started or answered the turn. It already
	// holds what came before a pause.
	Starter
	// Resumers are the requests that join later, and rebuild the whole reply.
	Resumers
)

// A Log holds a reply's parts, encoded, from its start. The zero Log is ready
// to use, and is safe for concurrent use.
type Log struct {
	mu     sync.Mutex
	events []byte
	// turns mark where in events the audience changes.
	turns []audienceChange
	// words are the deltas that no follower has yet asked for.
	words  []byte
	textID string
	urgent bool
	closed bool

	followers []*Follower
}

type audienceChange struct {
	at int
	to Audience
}

// For sets who gets the parts that are added next.
func (l *Log) For(audience Audience) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seal()
	l.turns = append(l.turns, audienceChange{len(l.events), audience})
}

// Close ends the log, and ignores later parts. Without [Log.Finish] or
// [Log.Fail], a client sees a stream that was cut.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seal()
	l.closed = true
	for _, f := range l.followers {
		f.signal()
	}
}

func (l *Log) add(pieces ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	if l.events == nil {
		l.events = make([]byte, 0, 1024)
	}
	l.seal()
	l.events = appendEvent(l.events, pieces...)
	l.wake()
}

// seal turns the words so far into one delta.
func (l *Log) seal() {
	if len(l.words) > 0 && !l.closed {
		l.events = appendEvent(l.events, `{"type":"text-delta","id":`, l.textID, `,"delta":`, string(l.words), `}`)
	}
	l.words = l.words[:0]
}

func (l *Log) wake() {
	for _, f := range l.followers {
		f.schedule(l.urgent)
	}
	l.urgent = false
}

// since returns what audience gets of the events from offset on, and the
// offset after them. Events are never changed, so the bytes need no lock.
func (l *Log) since(offset int, audience Audience) (events []byte, next int) {
	l.seal()
	next = len(l.events)
	current := Everyone
	take := func(end int) {
		if end <= offset {
			return
		}
		if part := slices.Clip(l.events[offset:end]); current == Everyone || current == audience {
			if events == nil {
				events = part
			} else {
				events = append(events, part...)
			}
		}
		offset = end
	}
	for _, change := range l.turns {
		take(change.at)
		current = change.to
	}
	take(next)
	return events, next
}
