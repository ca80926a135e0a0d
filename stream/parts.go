package stream

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Data is a data part: a row, card, form or table, or one of the app's own.
type Data struct {
	// Type starts with "data-".
	Type string `json:"type"`
	// ID is optional. A later part with the same Type and ID replaces this one.
	ID   string `json:"id,omitempty"`
	Data any    `json:"data"`
}

// Part returns r as the row of a call.
func (r *Row) Part(callID string) Data { return Data{"data-action", "a:" + callID, r} }

// Part returns c as the card of a call.
func (c *Card) Part(callID string) Data { return Data{"data-approval", "approval:" + callID, c} }

// Part returns f as the form of a call.
func (f *Form) Part(callID string) Data { return Data{"data-elicitation", "elicitation:" + callID, f} }

// Part returns v as the table of a call.
func (v *View) Part(callID string) Data { return Data{"data-view", "view:" + callID, v} }

var reserved = []string{"data-action", "data-approval", "data-elicitation", "data-view"}

// Custom adds one of the app's own parts. If it would break the client or pose
// as one of this package's, Custom adds nothing and says why.
func (l *Log) Custom(part Data) error {
	if name, ok := strings.CutPrefix(part.Type, "data-"); !ok || name == "" || slices.Contains(reserved, part.Type) {
		return errors.New(`stream: a part's Type must be "data-" and a name other than action, approval, elicitation or view`)
	}
	return l.Data(part)
}

// Data adds a data part, unless the stock client could not read it.
func (l *Log) Data(part Data) error {
	data, err := json.Marshal(&part)
	if err != nil {
		return err
	}
	if !Readable(data) {
		return errors.New("stream: the stock client refuses a part with a __proto__ or constructor.prototype key")
	}
	l.add(string(data))
	return nil
}

// Readable reports whether the stock client would take data, which is JSON.
// It ends the stream at a key that could alter an object's prototype.
func Readable(data []byte) bool {
	has := func(key string) bool { return bytes.Contains(data, []byte(key)) }
	alters := has(`"__proto__":`) || has(`"constructor":{`) && has(`"prototype":`)
	return !alters
}

// Start opens the reply that the client knows as messageID.
func (l *Log) Start(messageID string) { l.add(`{"type":"start","messageId":`, messageID, `}`) }

// StartStep opens a step of the reply.
func (l *Log) StartStep() { l.add(`{"type":"start-step"}`) }

// FinishStep closes the open step.
func (l *Log) FinishStep() { l.add(`{"type":"finish-step"}`) }

// StartText opens a run of words, whose first delta is sent at once.
func (l *Log) StartText(id string) {
	l.add(`{"type":"text-start","id":`, id, `}`)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.textID, l.urgent = id, true
}

// Text adds words to the open run. Deltas that come within a frame are merged.
func (l *Log) Text(delta []byte) {
	l.mu.Lock()
	l.words = append(l.words, delta...)
	l.wake()
	l.mu.Unlock()
}

// EndText closes the run of words id.
func (l *Log) EndText(id string) { l.add(`{"type":"text-end","id":`, id, `}`) }

// Wait adds a call that waits for the person. Its input is never sent.
func (l *Log) Wait(callID, name, approvalID string) {
	l.add(`{"type":"tool-input-available","toolCallId":`, callID, `,"toolName":`, name, `,"input":{},"providerExecuted":true}`)
	l.add(`{"type":"tool-approval-request","approvalId":`, approvalID, `,"toolCallId":`, callID, `}`)
}

// PageCall adds a call for the page to run. Its input is compact JSON.
func (l *Log) PageCall(callID, name, input string) {
	l.add(`{"type":"tool-input-available","toolCallId":`, callID, `,"toolName":`, name, `,"input":`+input+`}`)
}

// Settle closes an answered call that ran. Its output is never sent.
func (l *Log) Settle(callID string) {
	l.add(`{"type":"tool-output-available","toolCallId":`, callID, `,"output":null,"providerExecuted":true}`)
}

// SettleDenied closes a call that the person declined.
func (l *Log) SettleDenied(callID string) {
	l.add(`{"type":"tool-output-denied","toolCallId":`, callID, `}`)
}

// SettleError closes a call that the person approved, but that is not done.
func (l *Log) SettleError(callID, sentence string) {
	l.add(`{"type":"tool-output-error","toolCallId":`, callID, `,"errorText":`, sentence, `,"providerExecuted":true}`)
}

// Finish ends the stream with one of the protocol's finish reasons.
func (l *Log) Finish(reason string) {
	l.add(`{"type":"finish","finishReason":`, reason, "}\n\ndata: [DONE]")
	l.Close()
}

// Fail ends the stream with a sentence for the person.
func (l *Log) Fail(sentence string) {
	l.add(`{"type":"error","errorText":`, sentence, "}\n\ndata: [DONE]")
	l.Close()
}

// appendEvent appends one event, whose pieces are JSON text and a string to
// quote, in turn.
func appendEvent(dst []byte, pieces ...string) []byte {
	dst = append(dst, "data: "...)
	for i, piece := range pieces {
		if i%2 == 0 {
			dst = append(dst, piece...)
		} else {
			dst = gjson.AppendJSONString(dst, piece)
		}
	}
	return append(dst, "\n\n"...)
}
