package wire

import (
	"bytes"
	"fmt"
)

const (
	// readSize is small because every open stream holds one such buffer.
	readSize     = 2 << 10
	maxEventSize = 16 << 20
	maxReplySize = 256 << 20
)

var (
	errLongEvent = fmt.Errorf("an event of the reply is over %d MiB", maxEventSize>>20)
	errLongReply = fmt.Errorf("the reply is over %d MiB", maxReplySize>>20)
)

// events reads the data of server-sent events. Their names are skipped, since
// every provider repeats them in the data.
type events struct {
	read  func([]byte) (int, error)
	err   error
	total int

	buf     []byte
	start   int  // of what is unread in buf
	scanned int  // how much of that is known to hold no line end
	afterCR bool // the last line ended in CR, so an LF is part of that end
	hasCR   bool // buf may hold a CR

	data  []byte // an event that is not in one piece in buf
	stray []byte // the start of what was no event, for the error message
}

// next returns an event's data, which is good until the next call. At the end
// it returns the error, with the data of an event that was left open.
func (e *events) next() ([]byte, error) {
	e.data = e.data[:0]
	for {
		line, err := e.line()
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			if len(e.data) == 0 && e.start < len(e.buf) && e.buf[e.start] == '\n' && !e.afterCR {
				e.start++
				return value, nil
			}
			if len(e.data) > 0 {
				e.data = append(e.data, '\n')
			}
			if e.data = append(e.data, value...); len(e.data) > maxEventSize {
				return nil, errLongEvent
			}
		} else if len(line) == 0 && len(e.data) > 0 {
			return e.data, err
		} else if len(line) > 0 && e.total <= readSize && line[0] != ':' && !bytes.HasPrefix(line, []byte("event:")) {
			e.stray = append(e.stray, line...)
		}
		if err != nil {
			return e.data, err
		}
	}
}

// line returns a line without its end, which is LF, CRLF or CR.
func (e *events) line() ([]byte, error) {
	for {
		if e.afterCR && e.start < len(e.buf) {
			if e.afterCR = false; e.buf[e.start] == '\n' {
				e.start++
			}
		}
		rest := e.buf[e.start:]
		end := bytes.IndexByte(rest[e.scanned:], '\n')
		if e.hasCR {
			end = bytes.IndexAny(rest[e.scanned:], "\r\n")
		}
		if end >= 0 {
			end += e.scanned
			e.start, e.scanned, e.afterCR = e.start+end+1, 0, rest[end] == '\r'
			return trimMark(rest[:end]), nil
		}
		if e.err != nil {
			e.start, e.scanned = len(e.buf), 0
			return trimMark(rest), e.err
		}
		e.scanned = len(rest)
		e.fill()
	}
}

// trimMark removes the byte order mark with which a stream may start.
func trimMark(line []byte) []byte {
	return bytes.TrimPrefix(line, []byte("\ufeff"))
}

func (e *events) fill() {
	rest := e.buf[e.start:]
	switch {
	case len(rest) >= maxEventSize:
		e.err = errLongEvent
		return
	case e.total > maxReplySize:
		e.err = errLongReply
		return
	case len(rest) == cap(e.buf):
		e.buf = append(make([]byte, 0, max(2*len(rest), readSize)), rest...)
	case cap(e.buf) > readSize && len(rest) < readSize/2: // a long event has passed
		e.buf = append(make([]byte, 0, readSize), rest...)
	case e.start > 0:
		e.buf = append(e.buf[:0], rest...)
	}
	free := e.buf[len(e.buf):cap(e.buf)]
	n, err := e.read(free)
	e.buf, e.start, e.total, e.err = e.buf[:len(e.buf)+n], 0, e.total+n, err
	e.hasCR = bytes.IndexByte(free[:n], '\r') >= 0
}
