package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// TestChecks runs the driver against a server that cuts one corner at a time.
func TestChecks(t *testing.T) {
	for _, tc := range []struct {
		name, workload   string
		nth              int
		old, replacement string // applied to the server's response
		noUpstream       bool
		want             string
	}{
		{name: "correct"},
		{name: "lost word", old: " Thursday", want: "text differs"},
		{name: "no finish", old: `"finish"`, replacement: `"finish-step"`, want: "no finish"},
		{name: "no DONE", old: "data: [DONE]", want: "no [DONE]"},
		{name: "no text-start", old: `"text-start"`, replacement: `"start-step"`, want: "not open"},
		{name: "error part", old: `"finish"`, replacement: `"error"`, want: "error part"},
		{name: "canned reply", noUpstream: true, want: "saw 0 requests"},
		{name: "history dropped", nth: 2, want: "history"},
		{name: "refused row", old: `"start"}`, replacement: `"data-action","data":{"status":"refused"}}`, want: "refused"},
		{name: "rows without a call", workload: "history", old: `"start"}`, want: "saw 0 tool results",
			replacement: `"data-action","data":{"status":"running"}}` + "\n\n" + `data: {"type":"data-action","data":{"status":"done"}}`},
		{name: "tool result not sent", workload: "history", old: `"start"}`, want: "saw 0 tool results",
			replacement: "\"tool-input-available\"}\n\ndata: {\"type\":\"tool-output-available\"}"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := findWorkload("chat")
			if tc.workload != "" {
				w = findWorkload(tc.workload)
			}
			up, err := startUpstream()
			if err != nil {
				t.Fatal(err)
			}
			defer up.ln.Close()
			srv := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				m := markerRE.FindStringSubmatch(string(body))
				if !tc.noUpstream {
					var tools []any
					for _, name := range toolNames {
						tools = append(tools, map[string]any{"function": map[string]string{"name": name}})
					}
					req, _ := json.Marshal(map[string]any{"stream": true, "tools": tools, "messages": []any{map[string]string{"role": "user", "content": m[0]}}})
					resp, err := http.Post("http://"+up.ln.Addr().String()+"/v1/chat/completions", "application/json", strings.NewReader(string(req)))
					if err != nil {
						t.Error(err)
						return
					}
					resp.Body.Close()
				}
				out := fmt.Sprintf(`data: {"type":"start"}

data: {"type":"text-start","id":"a"}

data: {"delta":%s,"id":"a","type":"text-delta"}

data: {"type":"text-end","id":"a"}

data: {"type":"finish"}

data: [DONE]

`, quote(string(replyText(nil, m[2], w.deltas))))
				rw.Header().Set("Content-Type", "text/event-stream")
				rw.Header().Set("X-Vercel-Ai-Ui-Message-Stream", "v1")
				_, _ = io.WriteString(rw, strings.Replace(out, tc.old, tc.replacement, 1))
			}))
			defer srv.Close()
			c := &client{addr: srv.Listener.Addr().String(), up: up}
			defer c.close()
			_, err = c.turn(w, "p", max(tc.nth, 1), nil)
			if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got error %v, want %q", err, tc.want)
			}
		})
	}
}
