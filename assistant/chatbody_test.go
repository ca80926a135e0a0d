package assistant_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMisshapenChatBodyIsRefusedByItsField(t *testing.T) {
	w := newWorld(t, inOrder(calls("remove", `{"id":1}`, "remove", `{"id":2}`), ok))
	cards := w.say("Remove both").approvals()
	asText := obj{"state": "approval-responded", "approval": obj{"id": cards[1], "approved": "true"}}
	for field, body := range map[string]any{
		"messages": `{"message":"Hi"}`,
		"parts":    `{"messages":[{"role":"user","content":"Hi"}]}`,
		"approved": answers(answer(cards[0], true, ""), asText),
	} {
		r := w.post(body)
		assert.Equal(t, 422, r.Code, field)
		assert.Contains(t, r.json("message").Str, field)
	}
	assert.Empty(t, w.writes())
	w.post(answers(answer(cards[0], true, ""), answer(cards[1], true, "")))
	assert.Equal(t, []string{"remove 1", "remove 2"}, w.writes(), "both cards still waited")
}
