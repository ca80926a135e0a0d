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
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	pace     = 5 * time.Millisecond
	holdAt   = 20 // deltas sent before a held stream pauses
	taskText = `Buy oat milk and book the "late" train to Zürich`
)

var toolNames = []string{"list_tasks", "add_task", "complete_task", "rename_task", "delete_task"}

// words are the text deltas: token-sized, a few needing JSON escapes or more than one byte.
var words = strings.Split("Here| is| what| I| found| on| your| list|:|\n\n|The| first| item|,| \"|gro|ceries|\",| is| still| open|"+
	" and| the| café| visit| was| moved| to| Thursday|.| You| could| finish| both| before| noon| —| shall| I|?", "|")

var quotedWords = func() (q [][]byte) {
	for _, w := range words {
		q = append(q, quote(w))
	}
	return q
}()

func quote(s string) []byte { b, _ := json.Marshal(s); return b }

// replyText is the whole text of a turn. It opens with the turn's token, so no canned reply passes.
func replyText(dst []byte, token string, deltas int) []byte {
	dst = append(dst, token...)
	for i := 1; i < deltas; i++ {
		dst = append(dst, words[i%len(words)]...)
	}
	return dst
}

// upstream is a mock of a streaming /v1/chat/completions. What it answers depends only on the
// request's last message; the ledger records what it saw, for the driver's checks.
//
// It writes HTTP by hand so that each event is one HTTP chunk, as with real providers,
// while the workload alone decides how many events share a TCP write.
type upstream struct {
	ln              net.Listener
	release         chan struct{} // closed to let held streams finish
	ledger          sync.Map      // token -> *sighting
	conns, reqBytes atomic.Int64
}

type sighting struct {
	sync.Mutex
	requests int
	results  int // tool results seen for this turn's call ids, in order
	users    int // user messages in the latest request
	tools    int // tool messages in the latest request
}

func startUpstream() (*upstream, error) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	u := &upstream{ln: ln, release: make(chan struct{})}
	go func() {
		for {
			c, err := ln.Accept()
			if err != nil {
				return
			}
			u.conns.Add(1)
			go u.serve(c)
		}
	}()
	return u, nil
}

func (u *upstream) serve(c net.Conn) {
	defer c.Close()
	br := bufio.NewReader(c)
	out := &stream{conn: c}
	var body bytes.Buffer
	for {
		req, err := http.ReadRequest(br)
		if err != nil {
			return
		}
		body.Reset()
		if _, err := body.ReadFrom(io.LimitReader(req.Body, 16<<20)); err != nil {
			return
		}
		u.reqBytes.Add(int64(body.Len()))
		w, token, step, err := u.decide(req, body.Bytes())
		if err != nil {
			firstRefusal.Do(func() { logf("upstream refused a request: %v", err) })
			msg := fmt.Sprintf(`{"error":{"message":%s,"type":"invalid_request_error"}}`, quote(err.Error()))
			fmt.Fprintf(c, "HTTP/1.1 400 Bad Request\r\nContent-Type: application/json\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", len(msg), msg)
			return
		}
		if u.answer(out, w, token, step) != nil {
			return
		}
	}
}

var (
	firstRefusal sync.Once
	markerRE     = regexp.MustCompile(`\[bench:([a-z]+):(\w+)\]`)
	callIDRE     = regexp.MustCompile(`^call_([a-z]+)_(\w+)_(\d)$`)
)

// decide reads the workload, the turn's token and the step out of the last message.
func (u *upstream) decide(req *http.Request, body []byte) (w *workload, token string, step int, err error) {
	fail := func(format string, a ...any) (*workload, string, int, error) {
		return nil, "", 0, fmt.Errorf(format, a...)
	}
	if req.Method != "POST" || req.URL.Path != "/v1/chat/completions" {
		return fail("unexpected %s %s", req.Method, req.URL.Path)
	}
	type function struct{ Name, Arguments string }
	var r struct {
		Stream   bool
		Tools    []struct{ Function function }
		Messages []struct {
			Role       string
			Content    json.RawMessage
			ToolCallID string `json:"tool_call_id"`
			ToolCalls  []struct {
				ID       string
				Function function
			} `json:"tool_calls"`
		}
	}
	if err := json.Unmarshal(body, &r); err != nil {
		return fail("request body: %w", err)
	}
	if !r.Stream || len(r.Messages) == 0 {
		return fail("want stream:true and at least one message")
	}
	for _, name := range toolNames {
		if !slices.ContainsFunc(r.Tools, func(t struct{ Function function }) bool { return t.Function.Name == name }) {
			return fail("tool %s was not offered", name)
		}
	}
	n := len(r.Messages)
	last := r.Messages[n-1]
	var m []string
	switch last.Role {
	case "user":
		m = markerRE.FindStringSubmatch(string(last.Content))
	case "tool":
		if m = callIDRE.FindStringSubmatch(last.ToolCallID); m != nil {
			step = int(m[3][0]-'0') + 1
		}
	}
	if m == nil {
		return fail("last message (role %q) has neither a bench marker nor a known call id", last.Role)
	}
	if w, token = findWorkload(m[1]), m[2]; w == nil || step > len(w.calls) {
		return fail("unknown workload or step in %q", m[0])
	}
	if step > 0 {
		if n < 2 || len(r.Messages[n-2].ToolCalls) != 1 || r.Messages[n-2].ToolCalls[0].ID != last.ToolCallID {
			return fail("result for %s does not follow the assistant message that made the call", last.ToolCallID)
		}
		got := r.Messages[n-2].ToolCalls[0].Function
		var args struct{ Text string }
		if json.Unmarshal([]byte(got.Arguments), &args) != nil || got.Name != w.calls[step-1] || (got.Name == "add_task" && args.Text != taskText) {
			return fail("call %s came back as %s(%s)", last.ToolCallID, got.Name, got.Arguments)
		}
	}
	v, ok := u.ledger.Load(token)
	if !ok {
		return fail("turn %s is not in progress", token)
	}
	s := v.(*sighting)
	s.Lock()
	defer s.Unlock()
	s.requests++
	if step == s.results+1 {
		s.results++
	}
	s.users, s.tools = 0, 0
	for _, m := range r.Messages {
		switch m.Role {
		case "user":
			s.users++
		case "tool":
			s.tools++
		}
	}
	return w, token, step, nil
}

func (u *upstream) answer(s *stream, w *workload, token string, step int) error {
	s.begin(token, step)
	if step < len(w.calls) {
		s.delta(fmt.Appendf(nil, `{"role":"assistant","content":null,"tool_calls":[{"index":0,"id":"call_%s_%s_%d","type":"function","function":{"name":%q,"arguments":""}}],"refusal":null}`,
			w.name, token, step, w.calls[step]))
		args := "{}"
		if w.calls[step] == "add_task" {
			args = `{"text":` + string(quote(taskText)) + `}`
		}
		for frag := range slices.Chunk([]rune(args), 5) {
			s.delta([]byte(`{"tool_calls":[{"index":0,"function":{"arguments":`), quote(string(frag)), []byte(`}}]}`))
		}
		return s.end("tool_calls", 20)
	}
	s.delta([]byte(`{"role":"assistant","content":"","refusal":null}`))
	for i := range w.deltas {
		text := quotedWords[i%len(words)]
		if i == 0 {
			text = quote(token)
		}
		s.delta([]byte(`{"content":`), text, []byte(`}`))
		if w.paced {
			if err := s.flush(); err != nil {
				return err
			}
			time.Sleep(pace) // never catches up, so writes are always at least this far apart
		}
		if w.held && i+1 == holdAt {
			if err := s.flush(); err != nil {
				return err
			}
			select {
			case <-u.release:
			case <-time.After(turnTimeout):
				return errors.New("never released")
			}
		}
	}
	return s.end("stop", w.deltas)
}

// stream builds one chunked SSE response.
type stream struct {
	conn      net.Conn
	head, buf []byte
}

func (s *stream) begin(token string, step int) {
	s.head = fmt.Appendf(s.head[:0], `data: {"id":"chatcmpl-B9MHDbslfkBeAs8l%012s%d","object":"chat.completion.chunk","created":1767225600,"model":"bench","service_tier":"default","system_fingerprint":"fp_44709d6fcb","choices":[`, token, step)
	s.buf = append(s.buf[:0], "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream; charset=utf-8\r\nCache-Control: no-cache\r\nTransfer-Encoding: chunked\r\n\r\n"...)
}

func (s *stream) event(head []byte, open string, body [][]byte, tail string) {
	n := len(head) + len(open) + len(tail) + 2
	for _, b := range body {
		n += len(b)
	}
	s.buf = append(strconv.AppendInt(s.buf, int64(n), 16), "\r\n"...)
	s.buf = append(append(s.buf, head...), open...)
	for _, b := range body {
		s.buf = append(s.buf, b...)
	}
	s.buf = append(append(s.buf, tail...), "\n\n\r\n"...)
}

func (s *stream) delta(body ...[]byte) {
	s.event(s.head, `{"index":0,"delta":`, body, `,"logprobs":null,"finish_reason":null}],"usage":null}`)
}

func (s *stream) end(reason string, tokens int) error {
	s.event(s.head, `{"index":0,"delta":{},"logprobs":null,"finish_reason":"`+reason, nil, `"}],"usage":null}`)
	s.event(s.head, fmt.Sprintf(`],"usage":{"prompt_tokens":312,"completion_tokens":%d,"total_tokens":%d,`, tokens, 312+tokens), nil,
		`"prompt_tokens_details":{"cached_tokens":0,"audio_tokens":0},"completion_tokens_details":{"reasoning_tokens":0,"audio_tokens":0,"accepted_prediction_tokens":0,"rejected_prediction_tokens":0}}}`)
	s.event(nil, "data: [DONE]", nil, "")
	s.buf = append(s.buf, "0\r\n\r\n"...)
	return s.flush()
}

func (s *stream) flush() error {
	_, err := s.conn.Write(s.buf)
	s.buf = s.buf[:0]
	return err
}
