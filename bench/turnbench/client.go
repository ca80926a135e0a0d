package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

var serial atomic.Int64

func nextID() string { return strconv.FormatInt(serial.Add(1), 36) }

// client is one browser: one keep-alive connection, one turn at a time.
type client struct {
	addr            string
	up              *upstream
	conn            net.Conn
	br              *bufio.Reader
	reads           int
	req, scan, want []byte
	reply           reply
}

type sample struct {
	first, total time.Duration
	reads        int // reads of the socket that the reply took
}

func (c *client) Read(p []byte) (int, error) { c.reads++; return c.conn.Read(p) }

func (c *client) close() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

// turn sends the person's nth message (from 1) and checks everything about the answer.
// midway, if not nil, is called once the text that precedes a hold has arrived.
func (c *client) turn(w *workload, person string, nth int, midway func()) (s sample, err error) {
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	if c.conn == nil {
		if c.conn, err = net.DialTimeout("tcp", c.addr, 10*time.Second); err != nil {
			return s, err
		}
		c.br = bufio.NewReaderSize(c, 16<<10)
		c.scan = make([]byte, 16<<10)
	}
	token := nextID()
	seen := new(sighting)
	c.up.ledger.Store(token, seen)
	defer c.up.ledger.Delete(token)

	body := fmt.Sprintf(`{"id":"chat-%s","messages":[{"id":"msg-%s","role":"user","parts":[{"type":"text","text":"What is on my list today, and what should I do first? [bench:%s:%s]"}]}],"trigger":"submit-message"}`,
		person, token, w.name, token)
	c.req = fmt.Appendf(c.req[:0], "POST /assistant HTTP/1.1\r\nHost: %s\r\nOrigin: http://%[1]s\r\nSec-Fetch-Site: same-origin\r\nAccept: */*\r\nContent-Type: application/json\r\nX-Demo-User: %s\r\nContent-Length: %d\r\n\r\n%s",
		c.addr, person, len(body), body)
	midLen := len(replyText(c.want[:0], token, holdAt))
	c.want = replyText(c.want[:0], token, w.deltas)
	c.reads = 0

	start := time.Now()
	if err := c.conn.SetDeadline(start.Add(turnTimeout)); err != nil {
		return s, err
	}
	if _, err := c.conn.Write(c.req); err != nil {
		return s, err
	}
	resp, err := http.ReadResponse(c.br, nil)
	if err != nil {
		return s, err
	}
	if resp.StatusCode != 200 {
		b, _ := io.ReadAll(io.LimitReader(resp.Body, 200))
		return s, fmt.Errorf("status %d: %s", resp.StatusCode, bytes.TrimSpace(b))
	}
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") || resp.Header.Get("X-Vercel-Ai-Ui-Message-Stream") != "v1" {
		return s, errors.New("want Content-Type text/event-stream and x-vercel-ai-ui-message-stream: v1")
	}
	r := &c.reply
	*r = reply{text: r.text[:0]}
	lines := bufio.NewScanner(resp.Body)
	lines.Buffer(c.scan, 1<<20)
	for lines.Scan() {
		if err := r.line(lines.Bytes()); err != nil {
			return s, err
		}
		if s.first == 0 && len(r.text) > 0 {
			s.first = time.Since(start)
		}
		if midway != nil && len(r.text) >= midLen {
			midway()
			midway = nil
		}
	}
	if err := lines.Err(); err != nil {
		return s, err
	}
	s.total, s.reads = time.Since(start), c.reads
	if resp.Close {
		c.close()
	}
	if err := r.check(c.want, len(w.calls)); err != nil {
		return s, err
	}
	return s, seen.check(nth, len(w.calls))
}

func (s *sighting) check(nth, calls int) error {
	s.Lock()
	defer s.Unlock()
	switch {
	case s.results != calls:
		return fmt.Errorf("upstream saw %d tool results, want %d", s.results, calls)
	case s.requests != calls+1:
		return fmt.Errorf("upstream saw %d requests, want %d", s.requests, calls+1)
	case s.users != nth || s.tools != nth*calls:
		return fmt.Errorf("history: turn %d reached upstream with %d user and %d tool messages, want %d and %d", nth, s.users, s.tools, nth, nth*calls)
	}
	return nil
}

// reply accumulates one UI message stream.
type reply struct {
	text            []byte
	open            string // id of the open text part
	fast            []byte // how a plain delta of that part usually begins
	inputs, outputs int
	finished, done  bool
}

func (r *reply) line(line []byte) error {
	data, ok := bytes.CutPrefix(line, []byte("data:"))
	if !ok {
		return nil
	}
	data = bytes.TrimPrefix(data, []byte(" "))
	if r.done {
		return errors.New("data after [DONE]")
	}
	if string(data) == "[DONE]" {
		r.done = true
		return nil
	}
	// A shortcut that keeps the driver cheap; every other spelling takes the full decode below.
	if rest, ok := bytes.CutPrefix(data, r.fast); ok && r.open != "" {
		if text, ok := bytes.CutSuffix(rest, []byte(`"}`)); ok && !bytes.ContainsAny(text, "\\\"") {
			r.text = append(r.text, text...)
			return nil
		}
	}
	var p struct {
		Type, ID, Delta, ErrorText string
		Data                       struct{ Status string }
	}
	if err := json.Unmarshal(data, &p); err != nil {
		return fmt.Errorf("bad part %.80q: %w", data, err)
	}
	switch p.Type {
	case "text-start":
		r.open, r.fast = p.ID, fmt.Appendf(nil, `{"type":"text-delta","id":%s,"delta":"`, quote(p.ID))
	case "text-delta", "text-end":
		if r.open == "" || p.ID != r.open {
			return fmt.Errorf("%s for part %q, which is not open", p.Type, p.ID)
		}
		r.text = append(r.text, p.Delta...)
		if p.Type == "text-end" {
			r.open = ""
		}
	case "tool-input-available":
		r.inputs++
	case "tool-output-available":
		r.outputs++
	case "data-action": // a row stands for the same two moments
		switch p.Data.Status {
		case "running":
			r.inputs++
		case "done":
			r.outputs++
		default:
			return fmt.Errorf("a row is %q", p.Data.Status)
		}
	case "finish":
		r.finished = true
	case "error", "abort", "tool-input-error", "tool-output-error":
		return fmt.Errorf("%s part: %s", p.Type, p.ErrorText)
	}
	return nil
}

func (r *reply) check(want []byte, calls int) error {
	switch {
	case !bytes.Equal(r.text, want):
		return fmt.Errorf("text differs: got %d bytes %.40q, want %d bytes %.40q", len(r.text), r.text, len(want), want)
	case r.open != "":
		return errors.New("no text-end part")
	case r.inputs != calls || r.outputs != calls:
		return fmt.Errorf("%d calls shown as begun and %d as done, want %d of each", r.inputs, r.outputs, calls)
	case !r.finished:
		return errors.New("no finish part")
	case !r.done:
		return errors.New("no [DONE]")
	}
	return nil
}
