package turn

import (
	"context"
	"slices"
	"strings"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/text"
	"github.com/pageact/pageact/stream"
)

func lastOf(messages []*conversation.Message) *conversation.Message { return messages[len(messages)-1] }

func isWords(m *conversation.Message) bool { return m.Role == conversation.User }

func wrote(m *conversation.Message) bool {
	return slices.ContainsFunc(m.Calls, func(c conversation.Call) bool { return c.Wrote })
}

// wholeTurns drops any steps that come before the first words.
func wholeTurns(messages []*conversation.Message) []*conversation.Message {
	if i := slices.IndexFunc(messages, isWords); i >= 0 {
		return messages[i:]
	}
	return nil
}

// turnAt returns the turn whose words have seq, or nil.
func turnAt(messages []*conversation.Message, seq int) []*conversation.Message {
	if len(messages) == 0 || seq < messages[0].Seq || seq > lastOf(messages).Seq {
		return nil
	}
	turn := messages[seq-messages[0].Seq:]
	if !isWords(turn[0]) {
		return nil
	}
	if next := slices.IndexFunc(turn[1:], isWords); next >= 0 {
		return turn[:next+1]
	}
	return turn
}

// lastTurn returns the Seq of the newest words, or 0.
func lastTurn(messages []*conversation.Message) int {
	for _, m := range slices.Backward(messages) {
		if isWords(m) {
			return m.Seq
		}
	}
	return 0
}

// rowOf returns a call's running row, or nil, and its label for when it is done.
func rowOf(ctx context.Context, call *action.Call) (row *stream.Row, done string) {
	labels, shown := call.Labels(ctx)
	if !shown {
		return nil, ""
	}
	return &stream.Row{Action: call.Name, Label: labels.Running, Status: stream.Running, Effect: string(call.Effect)}, labels.Done
}

// settle records a call's result, and closes its row.
func settle(call *conversation.Call, r action.Result, doneLabel string, words text.Printer) {
	call.State, call.Wait, call.Touches = conversation.Settled, nil, nil
	call.Result, call.IsError, call.View = r.JSON(), r.Code != "", r.View
	call.Wrote = call.Wrote && r.Ran != action.No
	if r.Code != action.CodeDeclined && r.Code != action.CodeExpectationFailed && r.Ran != action.Unknown {
		call.Barred = ""
	}
	if call.Row == nil {
		return
	}
	row := *call.Row
	row.Status, row.Note, row.Touches, row.Link = r.Status, "", r.Touches, r.Link
	switch {
	case r.Status == action.Done:
		row.Label = doneLabel
	case r.Status == action.Declined:
		row.Label = words.Say("row.declined")
	case r.Code == action.CodeExpectationFailed:
		row.Note = words.Say("row.unverified")
	case r.Code == action.CodeInterrupted:
		row.Note = words.Say("row.interrupted")
	case r.Status != action.Ended:
		row.Note = words.Say("row." + string(r.Status))
	}
	call.Row = &row
}

// tokens estimates what messages cost a model: no tokenizer fits every one.
func tokens(messages []*conversation.Message) (total int) {
	const bytesPerToken, perMessage, perFile, fileBytesPerToken = 4, 8, 1500, 200
	for _, m := range messages {
		size := len(m.Text)
		for i := range m.Calls {
			size += len(m.Calls[i].Arguments) + len(m.Calls[i].Result)
		}
		total += size/bytesPerToken + perMessage*(1+len(m.Calls))
		for _, file := range m.Files {
			total += perFile + len(file.Data)/fileBytesPerToken
		}
	}
	return total
}

// trim leaves the oldest turns out of what the model is sent, if that is over
// limit, until it is under target. The gap between the two keeps the provider's
// cached prefix the same for many turns. It reports whether any went.
func (t *Turn) trim(limit, target int) (trimmed bool) {
	total := tokens(t.messages)
	for over := total > limit; over && total > target && t.messages[0].Seq < t.first; trimmed = true {
		oldest := turnAt(t.messages, t.messages[0].Seq)
		total, t.messages = total-tokens(oldest), t.messages[len(oldest):]
	}
	return trimmed
}

// summarize describes a turn as it is stored.
func summarize(thread string, turn []*conversation.Message) conversation.Summary {
	last := lastOf(turn)
	summary := conversation.Summary{Thread: thread, ReplyID: turn[0].ReplyID, Outcome: last.End}
	var texts []string
	for _, step := range turn[1:] {
		if step.Text != "" {
			texts = append(texts, step.Text)
		}
	}
	summary.Text = strings.Join(texts, "\n\n")
	for _, call := range last.Calls {
		if call.Wait != nil && !isPageCall(call.Wait) {
			summary.Waiting = append(summary.Waiting, call.Wait)
		}
	}
	return summary
}
