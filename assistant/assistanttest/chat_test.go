package assistanttest_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/action"
	at "github.com/pageact/pageact/assistant/assistanttest"
)

// A watched test records its failures, so that the helpers' own can be tested.
type watched struct {
	testing.TB
	failures string
}

func (w *watched) Errorf(format string, args ...any) { w.failures += fmt.Sprintf(format, args...) }

func (w *watched) Fatalf(format string, args ...any) {
	w.Errorf(format, args...)
	runtime.Goexit()
}

func failuresOf(t *testing.T, test func(testing.TB)) string {
	w, ended := &watched{TB: t}, make(chan struct{})
	go func() {
		defer close(ended)
		test(w)
	}()
	<-ended
	return w.failures
}

func TestAsksConfirmsDeleted(t *testing.T) {
	m := at.Script(at.Together(at.Say("One ", "moment."), at.Call("delete_note", note{"Ideas"})), at.Say("Deleted."))
	book := newNotebook(m)
	chat := at.NewChat(t, book)

	reply := chat.Send("Delete my ideas")
	require.Equal(t, "tool-calls", reply.Finish)
	require.Equal(t, "Ideas", reply.Cards[0].Summary[0].Value)
	require.Len(t, book.notes, 2)

	reply = chat.Confirm()
	require.Equal(t, "One moment.\n\nDeleted.", reply.Text)
	require.Empty(t, reply.Cards)
	require.Len(t, reply.Rows, 1)
	require.Equal(t, action.Done, reply.Rows[0].Status)
	require.Equal(t, []note{{"Recipes"}}, book.notes)

	require.Len(t, m.Requests(), 2)
	require.Len(t, m.Requests()[0].Messages, 1, "a request is kept as it was")
	require.Equal(t, action.Yes, m.Results()[0].Ran)
}

func TestAnswersGoTogetherAlsoAfterAReload(t *testing.T) {
	m := at.Script(at.Together(at.Call("delete_note", note{"Ideas"}), at.Call("delete_note", note{"Recipes"})), at.Say("One is gone."))
	book := newNotebook(m)
	cards := at.NewChat(t, book).Send("Delete both").Cards
	require.Len(t, cards, 2)

	chat := at.NewChat(t, book)
	require.Equal(t, cards, chat.Reload().Cards)
	require.Equal(t, cards[1:], chat.Decline().Cards)
	require.Len(t, m.Requests(), 1)

	reply := chat.Confirm()
	require.Equal(t, []note{{"Ideas"}}, book.notes)
	require.Equal(t, action.CodeDeclined, m.Results()[0].Code)
	reply.Finish = ""
	require.Equal(t, reply, chat.Reload())
}

func TestFormIsAskedAgainThenFilledOrDeclined(t *testing.T) {
	m := at.Script(at.Call("add_note", nil), at.Say("Added."))
	book := newNotebook(m)
	chat := at.NewChat(t, book)
	require.Equal(t, "What is its title?", chat.Send("New note").Forms[0].Params.Message)

	forms := chat.Fill(map[string]any{"title": "A title that is much too long"}).Forms
	require.Len(t, forms, 1)
	require.Contains(t, forms[0].Errors, "title")
	require.Empty(t, chat.Fill(map[string]any{"title": "Trips"}).Forms)
	require.Contains(t, book.notes, note{"Trips"})

	m.Then(at.Call("add_note", "{}"), at.Say("Never mind."))
	chat.Send("Another")
	require.Equal(t, action.Declined, chat.Decline().Rows[0].Status)
	require.Len(t, book.notes, 3)
}

func TestTableOnAPage(t *testing.T) {
	chat := at.NewChat(t, newNotebook(at.Script(at.Call("list_notes", nil), at.Say("Here."))))
	chat.Page = "/shelf"
	require.JSONEq(t, `[{"title":"Ideas"},{"title":"Recipes"}]`, string(chat.Send("List").Tables[0].Table.Rows))
}

func TestFailuresAndRefusalsAreReplies(t *testing.T) {
	m := at.Script(at.Together(at.Say("Half"), at.Fail(errors.New("quota"))), at.Call("add_note", func() {}))
	chat := at.NewChat(t, newNotebook(m))
	require.Empty(t, m.Results())
	require.Equal(t, at.Reply{Status: http.StatusOK}, chat.Reload())

	reply := chat.Send("Hello")
	require.Equal(t, "Half", reply.Text)
	require.NotEmpty(t, reply.Error)
	require.Equal(t, reply.Error, chat.Send("Arguments with no JSON").Error)
	require.Equal(t, reply.Error, chat.Send("Past the script").Error)

	require.Equal(t, http.StatusUnprocessableEntity, chat.Send(" ").Status)
	chat.Header.Set("Signed-Out", "yes")
	require.Equal(t, http.StatusUnauthorized, chat.Reload().Status)
	require.Equal(t, at.Reply{Status: http.StatusNotFound, Error: "404 page not found"}, at.NewChat(t, http.NotFoundHandler()).Send("Hello"))
}

func TestMisuseEndsTheTest(t *testing.T) {
	book := newNotebook(at.Say("Hello."))
	require.Contains(t, failuresOf(t, func(t testing.TB) { at.NewChat(t, book).Confirm() }), "no card waits")
	require.Contains(t, failuresOf(t, func(t testing.TB) { at.NewChat(t, book).Decline() }), "no card or form waits")
	require.Contains(t, failuresOf(t, func(t testing.TB) { at.NewChat(t, book).Fill(nil) }), "no form waits")

	for body, want := range map[string]string{
		"<p>Home</p>": "is the chat's Path the assistant's?",
		"data: {":     "the stream has",
		`data: {"type":"text-delta","id":"1","delta":"x"}`: "never started",
	} {
		h := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		require.Contains(t, failuresOf(t, func(t testing.TB) { at.NewChat(t, h).Send("Hello") }), want)
	}
}
