package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/assistant/assistanttest"
)

func TestTheModelNeverReceivesWhatWasTyped(t *testing.T) {
	say, call := assistanttest.Say("Done."), assistanttest.Call
	m := assistanttest.Script(
		call("request_review", `{"id":4}`), call("read_post", `{"id":4}`), say, say,
		call("send_newsletter", nil), say, call("send_newsletter", nil), say, say)
	editor := newSite(t, m).signIn("editor", "garden")

	writer := editor.chat("writer", "posts/4")
	writer.Send("Ask for a review")
	again := writer.Fill(map[string]any{"reviewer": "typed-stranger", "due": "typed-someday", "note": "typed-first"})
	assert.Len(t, again.Forms[0].Errors, 2)
	assert.Contains(t, string(writer.Reload().Forms[0].Values), "typed-first", "the person keeps what they typed")
	writer.Fill(map[string]any{"reviewer": "author", "due": "2041-05-06", "note": "typed-second"})
	assert.Equal(t, "author 2041-05-06 typed-second", editor.value(`SELECT reviewer || ' ' || due || ' ' || note FROM reviews`))
	assert.ElementsMatch(t, []string{"reviewer", "due", "note"}, m.Results()[0].Filled)
	writer.Send("What did I write?")

	mailer := editor.chat("mailer", "newsletter")
	for _, answer := range []func() assistanttest.Reply{mailer.Decline, mailer.Confirm} {
		mailer.Send("Send the newsletter")
		assert.Contains(t, fmt.Sprint(mailer.Fill(map[string]any{"post": 2, "subject": "typed-subject"}).Cards), "typed-subject")
		answer()
	}
	assert.Equal(t, "3", editor.value(`SELECT count(*) FROM outbox WHERE subject = 'typed-subject'`))
	mailer.Send("What was the subject?")

	require.Len(t, m.Requests(), 9)
	sent, err := json.Marshal(m.Requests())
	require.NoError(t, err)
	for _, typed := range []string{"typed-", "2041", "author"} {
		assert.NotContains(t, string(sent), typed)
	}
}

func TestTheReviewFormIsMadeForItsCaller(t *testing.T) {
	s := newSite(t, standIn)
	for _, c := range []struct{ account, team, page, reviewers string }{
		{"editor", "garden", "posts/4", `["author","reader"]`},
		{"author", "garden", "posts/4", `["editor","reader"]`},
		{"editor", "kitchen", "posts/6", `["author"]`},
	} {
		form := s.signIn(c.account, c.team).chat("writer", c.page).Send("Ask for a review").Forms[0]
		fields := gjson.GetBytes(form.Params.RequestedSchema, "properties")
		assert.Equal(t, c.reviewers, fields.Get("reviewer.oneOf.#.const").Raw, fields.Raw)
		assert.Regexp(t, `^\d{4}-\d\d-\d\d$`, fields.Get("due.default").Str)
		assert.True(t, fields.Get("note.x-multiline").Bool())
	}
	outside := s.signIn("editor", "kitchen").post("writer/actions/request_review", `{"id":6,"reviewer":"reader","due":"2030-01-02","note":"x"}`)
	assert.Equal(t, "This is not one of the choices.", outside.json("fields.reviewer"))
}

func TestTheNewsletterReportsProgressAndKeysItsMail(t *testing.T) {
	editor := newSite(t, assistanttest.Script(assistanttest.Call("send_newsletter", `{"post":1,"subject":"News"}`), assistanttest.Say("Sent."))).signIn("editor", "garden")
	editor.chat("mailer", "newsletter").Send("Send it")
	paused := editor.get("mailer/transcript")
	sent := editor.post("mailer", fmt.Sprintf(`{"messages":[{"id":%q,"role":"assistant","parts":[{"state":"approval-responded","approval":{"id":%q,"approved":true}}]}]}`,
		paused.json("messages.1.id"), paused.json("messages.1.parts.#(approval).approval.id")))
	assert.Regexp(t, `"note":"\d of 3 sent"`, sent.text())
	assert.Equal(t, "3 1", editor.value(`SELECT count(*) || ' ' || count(DISTINCT call) FROM outbox WHERE call <> ''`))
}

func TestTheHandWrittenToolReportsItsOwnOutcome(t *testing.T) {
	editor := newSite(t, standIn).signIn("editor", "garden")
	chat := editor.chat("writer", "posts")
	row := chat.Send("Replace “bulb” with “tulip”").Rows[0]
	assert.Equal(t, action.Done, row.Status)
	assert.Equal(t, []string{"post"}, row.Touches)
	assert.Contains(t, editor.value(`SELECT body FROM posts WHERE id = 4`), "each tulip")

	row = chat.Send("Replace “bulb” with “tulip”").Rows[0]
	assert.Equal(t, action.Refused, row.Status)
	assert.Empty(t, row.Touches)
}

func TestARestartKeepsWhatWasDeleted(t *testing.T) {
	s := newSite(t, standIn)
	s.value(`DELETE FROM posts WHERE id = 4 RETURNING id`)
	before := s.content()
	_, err := s.db.Exec(schema)
	require.NoError(t, err)
	assert.Equal(t, before, s.content())
}

func TestWhatEachSurfaceExposes(t *testing.T) {
	s := newSite(t, standIn)
	assistanttest.Snapshot(t, s.writer.Actions(), "testdata/writer.txt")
	assistanttest.Snapshot(t, s.mailer.Actions(), "testdata/mailer.txt")
}

func TestAWriteOverMCPSaysWhatChanged(t *testing.T) {
	created := newSite(t, standIn).signIn("author", "garden").mcp("tools/call", `{"name":"create_post","arguments":{"title":"Hedges"}}`)
	assert.Regexp(t, `"changed":{"observed":true,"records":{"added":\["(posts/)?7"\]`, created.text())
}
