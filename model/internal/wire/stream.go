package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/conversation"
)

const (
	// maxStepSize bounds the words, arguments and reasoning of one step.
	maxStepSize = 8 << 20
	// itemCost is what a call or block counts for beside its text, which
	// bounds their number too.
	itemCost = 4 << 10
)

var (
	errLongStep  = fmt.Errorf("the step is over %d MiB", maxStepSize>>20)
	errMalformed = errors.New("an event of the reply is not a JSON object")
)

// A Stream is a reply as it is read. A Codec reports to it what events hold.
type Stream struct {
	// Ended is set once the provider has said why the step stopped.
	Ended bool
	// EndsAtDone is set if [DONE] would say as much.
	EndsAtDone bool
	// Done is set once no further event is expected.
	Done  bool
	Usage conversation.Usage
	// Words is all that the person has been shown.
	Words Text

	source   io.Reader
	pacer    pacer
	events   events
	envelope string // the start of the last event, which the Codec does not need again
	shape    shape  // of what follows the envelope
	text     func([]byte)
	shown    int // how much of Words was passed to text
	size     int
}

var streams = sync.Pool{New: func() any { return new(Stream) }}

func newStream(x *exchange, text func([]byte)) *Stream {
	s := streams.Get().(*Stream)
	s.source, s.events.read, s.text = x, s.more, text
	// Over TLS, HTTP/1 gives one record a read, however many have arrived.
	s.pacer.trusted = (x.resp.TLS == nil || x.resp.ProtoMajor > 1) && !x.resp.Uncompressed
	return s
}

// more shows the words so far, in one piece, before a read that may block.
func (s *Stream) more(p []byte) (int, error) {
	if s.show(s.Words.settle(s.shown)); s.shown > 0 {
		s.pacer.wait()
	}
	n, err := s.source.Read(p)
	s.pacer.read(n == len(p))
	return n, err
}

func (s *Stream) release() {
	*s = Stream{
		Words:  Text{buf: reuse(s.Words.buf, 4*readSize)},
		events: events{buf: reuse(s.events.buf, readSize), data: reuse(s.events.data, readSize)},
	}
	streams.Put(s)
}

func reuse(buf []byte, limit int) []byte {
	if cap(buf) > limit {
		return nil
	}
	return buf[:0]
}

// Add appends value to t if it is a string, and reports whether it held
// anything. What is added to s.Words is shown before the next read.
func (s *Stream) Add(t *Text, value gjson.Result) bool {
	if value.Type != gjson.String || len(value.Raw) <= len(`""`) {
		return false
	}
	s.add(t, []byte(value.Raw[1:len(value.Raw)-1]))
	return true
}

func (s *Stream) add(t *Text, escaped []byte) {
	s.size += len(escaped)
	t.unescape(escaped)
}

func (s *Stream) show(end int) {
	if end > s.shown {
		delta := s.Words.buf[s.shown:end:end]
		s.shown = end
		s.text(delta)
	}
}

// Hold counts one more call or block, with size bytes, against the step's bound.
func (s *Stream) Hold(size int) error {
	return s.Count(itemCost + size)
}

// Count counts size bytes that a Codec keeps against the step's bound.
func (s *Stream) Count(size int) error {
	if s.size += size; s.size > maxStepSize {
		return errLongStep
	}
	return nil
}

// Expect says that event did nothing but add value to t. Events after it that
// differ only in that value are then added to t without reaching the Codec.
func (s *Stream) Expect(t *Text, event, value gjson.Result) { s.shape.learn(t, event, value) }

// Skip says that the Codec reads no field of event before key. Events that
// start with the same fields then reach it without them. It undoes Expect.
func (s *Stream) Skip(event, key gjson.Result) {
	if s.envelope == "" && key.Index > len("{") {
		s.envelope, s.shape.target = event.Raw[:key.Index], nil
	}
}

// Delta is Add and Expect, for an event whose only news is value.
func (s *Stream) Delta(t *Text, event, value gjson.Result) {
	if s.Add(t, value) {
		s.Expect(t, event, value)
	}
}

func (s *Stream) read(codec Codec) error {
	if err := s.readEvents(codec); err != nil {
		s.show(s.Words.settle(s.shown))
		return err
	}
	s.show(s.Words.finish(s.shown))
	return nil
}

func (s *Stream) readEvents(codec Codec) error {
	var err error
	for err == nil && !s.Done {
		var data []byte
		data, err = s.events.next()
		problem := s.take(codec, bytes.TrimSpace(data))
		s.pacer.events++
		// An event that the connection's end cut is not at fault.
		if problem != nil && (err == nil || !errors.Is(problem, errMalformed)) {
			return problem
		}
		if s.size > maxStepSize {
			return errLongStep
		}
	}
	if !s.Ended || errors.Is(err, errLongEvent) || errors.Is(err, errLongReply) {
		return s.unfinished(err)
	}
	return nil
}

func (s *Stream) take(codec Codec, data []byte) error {
	n := len(s.envelope)
	var fields []byte // the event, after its brace and envelope
	switch {
	case len(data) == 0:
		return nil
	case n > 0 && len(data) > n && data[n] == '"' && string(data[:n]) == s.envelope:
		fields = data[n:]
	case data[0] == '{':
		if fields = data[1:]; n > 0 {
			s.envelope, s.shape.target = "", nil
		}
	case string(data) == "[DONE]":
		s.Done, s.Ended = true, s.Ended || s.EndsAtDone
		return nil
	default:
		return errMalformed
	}
	if delta, ok := s.shape.match(fields); ok {
		s.add(s.shape.target, delta)
		return nil
	}
	s.shape.target = nil
	event := "{" + string(fields)
	if !valid(event) {
		return errMalformed
	}
	return codec.Event(s, gjson.Result{Type: gjson.JSON, Raw: event})
}

func (s *Stream) unfinished(err error) error {
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	stray := string(s.events.stray)
	if body := parseLoosely(stray); body.Get("error").Exists() {
		return Failure(body)
	}
	if len(stray) > 0 && (stray[0] == '{' || stray[0] == '<') {
		return errors.New("the reply is not an event stream: check Config.BaseURL")
	}
	return &failure{message: "the reply ended before the step did", transient: true}
}
