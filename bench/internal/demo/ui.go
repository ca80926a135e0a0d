package demo

import (
	"bytes"
	"encoding/json"
	"net/http"
	"sync"
)

// Part is one event of the UI message stream.
type Part struct {
	Type           string          `json:"type"`
	ID             string          `json:"id,omitempty"`
	Delta          string          `json:"delta,omitempty"`
	MessageID      string          `json:"messageId,omitempty"`
	ToolCallID     string          `json:"toolCallId,omitempty"`
	ToolName       string          `json:"toolName,omitempty"`
	InputTextDelta string          `json:"inputTextDelta,omitempty"`
	Input          json.RawMessage `json:"input,omitempty"`
	Output         json.RawMessage `json:"output,omitempty"`
	ErrorText      string          `json:"errorText,omitempty"`
}

// UI writes the UI message stream. None of the SDKs says whether another chunk is already
// waiting, so each delta is flushed; parts that nobody waits for ride along with the next one.
type UI struct {
	mu  sync.Mutex
	w   http.ResponseWriter
	buf bytes.Buffer
	enc *json.Encoder
}

// Queue adds a part to the next write.
func (u *UI) Queue(p Part) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.buf.WriteString("data: ")
	err := u.enc.Encode(&p)
	u.buf.WriteByte('\n')
	return err
}

// Send writes a part, and any queued before it, to the browser now.
func (u *UI) Send(p Part) error {
	if err := u.Queue(p); err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	_, err := u.buf.WriteTo(u.w)
	u.w.(http.Flusher).Flush()
	return err
}
