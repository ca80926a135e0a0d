// The floor: the least that a net/http relay can do and still pass turnbench's checks.
// It trusts the mock's exact bytes, validates nothing, and is no model for a product.
//
// With -json it decodes every chunk, and encodes every delta, with encoding/json instead:
// what the same design costs with nothing but the standard library's JSON.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/pageact/pageact/bench/internal/demo"
)

var (
	useJSON   = flag.Bool("json", false, "decode chunks with encoding/json")
	transport = &http.Transport{MaxIdleConnsPerHost: 4096, DisableCompression: true}
	people    demo.People[byte] // a history is the request body so far
	endpoint  *url.URL
	header    http.Header
	prefix    []byte
	turns     = sync.Pool{New: func() any { return &turn{in: bufio.NewReaderSize(nil, 4096)} }}
)

func main() {
	flag.Parse()
	var err error
	if endpoint, err = url.Parse(demo.Env("OPENAI_BASE_URL") + "/chat/completions"); err != nil {
		log.Fatal(err)
	}
	header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + demo.Env("OPENAI_API_KEY")}}
	var tools []string
	for _, t := range demo.Tools {
		tools = append(tools, fmt.Sprintf(`{"type":"function","function":{"name":%q,"description":%q,"parameters":%s}}`, t.Name, t.Description, t.Schema))
	}
	prefix = fmt.Appendf(nil, `{"model":%q,"stream":true,"stream_options":{"include_usage":true},"tools":[%s],"messages":[{"role":"system","content":%q}`,
		demo.Env("OPENAI_MODEL"), strings.Join(tools, ","), demo.System)
	demo.Serve(handle)
}

// turn is reusable buffers. text, id, name and args hold the insides of JSON strings, still escaped.
type turn struct {
	in                        *bufio.Reader
	body                      bytes.Buffer
	out, text, id, name, args []byte
}

func handle(w http.ResponseWriter, r *http.Request) {
	t := turns.Get().(*turn)
	defer turns.Put(t)
	t.body.Reset()
	_, _ = t.body.ReadFrom(r.Body)
	p := people.Get(r)
	p.Lock()
	defer p.Unlock()
	p.History = join(p.History, `,{"role":"user","content":"`, field(t.body.Bytes(), `"text":"`), `"}`)
	demo.SetHeaders(w)
	t.out = append(t.out[:0], "data: {\"type\":\"start\"}\n\n"...)
	for range demo.MaxSteps {
		more, err := t.step(w, r, p)
		if err != nil {
			t.out = fmt.Appendf(t.out, "data: {\"type\":\"error\",\"errorText\":%q}\n\n", err)
		}
		if !more {
			break
		}
	}
	t.out = append(t.out, "data: {\"type\":\"finish\"}\n\ndata: [DONE]\n\n"...)
	_, _ = w.Write(t.out)
}

func (t *turn) step(w http.ResponseWriter, r *http.Request, p *demo.Person[byte]) (more bool, err error) {
	t.body.Reset()
	t.body.Write(prefix)
	t.body.Write(p.History)
	t.body.WriteString("]}")
	req := http.Request{Method: "POST", URL: endpoint, Header: header, ContentLength: int64(t.body.Len()), Body: io.NopCloser(bytes.NewReader(t.body.Bytes()))}
	resp, err := transport.RoundTrip(req.WithContext(r.Context()))
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != 200 {
		return false, errors.New(resp.Status)
	}
	t.in.Reset(resp.Body)
	t.text, t.id, t.name, t.args = t.text[:0], t.id[:0], t.name[:0], t.args[:0]
	t.out = append(t.out, "data: {\"type\":\"start-step\"}\n\n"...)
	for done := false; ; {
		if !done && t.in.Buffered() == 0 && len(t.text) > 0 { // the next read may block
			_, _ = w.Write(t.out)
			w.(http.Flusher).Flush()
			t.out = t.out[:0]
		}
		line, err := t.in.ReadSlice('\n')
		if err == io.EOF {
			break
		}
		if err != nil {
			return false, err
		}
		switch {
		case len(line) == 1:
		case string(line) == "data: [DONE]\n":
			done = true
		case *useJSON:
			if err := t.decode(line[len("data: "):]); err != nil {
				return false, err
			}
		default:
			t.slice(line)
		}
	}
	if len(t.id) == 0 {
		t.out = append(t.out, "data: {\"type\":\"text-end\",\"id\":\"0\"}\n\ndata: {\"type\":\"finish-step\"}\n\n"...)
		p.History = join(p.History, `,{"role":"assistant","content":"`, t.text, `"}`)
		return false, nil
	}
	var args string
	if err := json.Unmarshal(join(nil, `"`, t.args, `"`), &args); err != nil {
		return false, err
	}
	result, err := p.Tasks.Call(string(t.name), []byte(args))
	if err != nil {
		return false, err
	}
	t.out = fmt.Appendf(t.out, "data: {\"type\":\"tool-input-available\",\"toolCallId\":\"%s\",\"toolName\":\"%s\",\"input\":%s}\n\n"+
		"data: {\"type\":\"tool-output-available\",\"toolCallId\":\"%[1]s\",\"output\":%[4]s}\n\ndata: {\"type\":\"finish-step\"}\n\n", t.id, t.name, args, result)
	p.History = fmt.Appendf(p.History, `,{"role":"assistant","tool_calls":[{"id":"%s","type":"function","function":{"name":"%s","arguments":"%s"}}]},{"role":"tool","tool_call_id":"%[1]s","content":"%[4]s"}`,
		t.id, t.name, t.args, escape(result))
	return true, nil
}

func (t *turn) slice(line []byte) {
	i := bytes.Index(line, []byte(`delta":{`))
	if i < 0 {
		return
	}
	delta := line[i+len(`delta":{`):]
	if bytes.HasPrefix(delta, []byte(`"content":"`)) {
		t.emit(field(delta, `"content":"`))
		return
	}
	t.id = append(t.id, field(delta, `"id":"`)...)
	t.name = append(t.name, field(delta, `"name":"`)...)
	t.args = append(t.args, field(delta, `"arguments":"`)...)
}

func (t *turn) decode(data []byte) error {
	var chunk struct {
		Choices []struct {
			Delta struct {
				Content   string `json:"content"`
				ToolCalls []struct {
					ID       string `json:"id"`
					Function struct {
						Name      string `json:"name"`
						Arguments string `json:"arguments"`
					} `json:"function"`
				} `json:"tool_calls"`
			} `json:"delta"`
			FinishReason string `json:"finish_reason"`
		} `json:"choices"`
	}
	if err := json.Unmarshal(data, &chunk); err != nil {
		return err
	}
	for _, c := range chunk.Choices {
		if c.Delta.Content != "" {
			t.emit(escape(c.Delta.Content))
		}
		for _, call := range c.Delta.ToolCalls {
			t.id = append(t.id, call.ID...)
			t.name = append(t.name, call.Function.Name...)
			t.args = append(t.args, escape(call.Function.Arguments)...)
		}
	}
	return nil
}

func (t *turn) emit(text []byte) {
	if len(t.text) == 0 {
		t.out = append(t.out, "data: {\"type\":\"text-start\",\"id\":\"0\"}\n\n"...)
	}
	t.text = append(t.text, text...)
	t.out = join(t.out, `data: {"type":"text-delta","id":"0","delta":"`, text, "\"}\n\n")
}

// field returns the still-escaped string that follows key, which ends with the opening quote.
func field(b []byte, key string) []byte {
	_, b, _ = bytes.Cut(b, []byte(key))
	for i := 0; i < len(b); i++ {
		switch b[i] {
		case '\\':
			i++
		case '"':
			return b[:i]
		}
	}
	return nil
}

func escape(s string) []byte {
	b, _ := json.Marshal(s)
	return b[1 : len(b)-1]
}

func join(dst []byte, before string, middle []byte, after string) []byte {
	return append(append(append(dst, before...), middle...), after...)
}
