package transcript

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/stream"
)

// A Teller streams a reply from its steps. Shown a step again, it adds only
// what is new, so the running turn, a replay, and a replica that reads the
// store all stream through it. It is not safe for concurrent use.
type Teller struct {
	Log *stream.Log
	// Err holds why any part was left out.
	Err error

	seq    int // of the open step
	textID string
	told   int // bytes of that step's words
	calls  []toldCall
}

type toldCall struct {
	status stream.Status
	note   string
	view   bool
}

// Step brings the stream up to date with m, unless a later step was told.
func (t *Teller) Step(m *conversation.Message) {
	if m.Role != conversation.Assistant || m.Seq < t.seq || m.Text == "" && len(m.Calls) == 0 {
		return
	}
	if len(m.Text) > t.told || m.Seq > t.seq && m.Text != "" {
		t.open(m.Seq)
		t.Text(m.Seq, []byte(m.Text[t.told:]))
	}
	if len(m.Calls) == 0 {
		return
	}
	t.open(m.Seq)
	t.endText()
	t.calls = append(t.calls, make([]toldCall, max(0, len(m.Calls)-len(t.calls)))...)
	for i := range m.Calls {
		call, told := &m.Calls[i], &t.calls[i]
		if row := call.Row; row != nil && (row.Status != told.status || row.Note != told.note) {
			told.status, told.note = row.Status, row.Note
			t.data(row.Part(call.ID))
		}
		if call.View != nil && !told.view {
			told.view = true
			t.data(call.View.Part(call.ID))
		}
	}
}

// Text adds words to step seq, ahead of its next [Teller.Step].
func (t *Teller) Text(seq int, delta []byte) {
	if t.open(seq); t.textID == "" {
		t.textID = "t" + strconv.Itoa(seq)
		t.Log.StartText(t.textID)
	}
	t.told += len(delta)
	t.Log.Text(delta)
}

// Questions adds the cards and forms that the open step, m, waits on.
func (t *Teller) Questions(m *conversation.Message) {
	for _, call := range m.Calls {
		if question, ok := questionOf(call.Wait); ok {
			t.Log.Wait(call.Wait.CallID, call.Wait.Action, call.Wait.ID)
			t.data(question)
		}
	}
}

// End closes the stream as last, the turn's last message, says. Failure is the
// sentence for a turn that failed. If closing is not nil, it adds its parts first.
func (t *Teller) End(last *conversation.Message, failure string, closing func()) {
	t.endText()
	if closing != nil {
		closing()
	}
	if t.seq > 0 {
		t.Log.FinishStep()
	}
	switch last.End {
	case conversation.Completed:
		t.Log.Finish(cmp.Or(last.Finish, "stop"))
	case conversation.Paused:
		t.Log.Finish("tool-calls")
	case conversation.Stopped:
		t.Log.Finish("other")
	default:
		t.Log.Fail(failure)
	}
}

func (t *Teller) open(seq int) {
	if seq == t.seq {
		return
	}
	if t.endText(); t.seq > 0 {
		t.Log.FinishStep()
	}
	t.Log.StartStep()
	t.seq, t.told, t.calls = seq, 0, t.calls[:0]
}

func (t *Teller) endText() {
	if t.textID != "" {
		t.Log.EndText(t.textID)
		t.textID = ""
	}
}

func (t *Teller) data(part stream.Data) { t.Err = errors.Join(t.Err, t.Log.Data(part)) }
