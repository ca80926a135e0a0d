package assistanttest_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	at "github.com/pageact/pageact/assistant/assistanttest"
	"github.com/pageact/pageact/model"
)

func evaluate(t testing.TB, eval at.Eval, steps ...at.Step) (at.Report, *notebook) {
	var book *notebook
	report := at.Evaluate(at.Script(append(steps, at.Say("Done."))...), func(m model.Model) *at.Chat {
		book = newNotebook(m)
		chat := at.NewChat(t, book)
		chat.Page = "/shelf"
		return chat
	}, []at.Eval{eval})
	return report, book
}

func TestVerdicts(t *testing.T) {
	add, list := at.Call("add_note", note{"Trips"}), at.Call("list_notes", nil)
	wantAdd := []at.Use{{Name: "add_note", Arguments: `{"title":"trips "}`}}
	for name, c := range map[string]struct {
		eval     at.Eval
		steps    []at.Step
		mistakes []string
	}{
		"the right call":    {at.Eval{Calls: wantAdd}, []at.Step{add}, nil},
		"a read beside it":  {at.Eval{Calls: wantAdd}, []at.Step{list, add}, nil},
		"earlier calls":     {at.Eval{Before: []string{"Add trips"}}, []at.Step{add, at.Say("Added.")}, nil},
		"no call":           {at.Eval{Calls: wantAdd}, nil, []string{`did not call add_note({"title":"trips "})`}},
		"the call twice":    {at.Eval{Calls: wantAdd}, []at.Step{add, add}, []string{`should not call add_note({"title":"Trips"})`}},
		"a forbidden read":  {at.Eval{Never: []string{"list_notes"}}, []at.Step{list}, []string{"should not call list_notes({})"}},
		"an unknown action": {at.Eval{}, []at.Step{at.Call("fly", nil)}, []string{"should not call fly({})"}},
		"an unwanted card":  {at.Eval{}, []at.Step{at.Call("delete_note", note{"Ideas"})}, []string{`should not call delete_note({"title":"Ideas"})`}},
	} {
		t.Run(name, func(t *testing.T) {
			c.eval.Say = "A request"
			report, _ := evaluate(t, c.eval, c.steps...)
			require.Equal(t, c.mistakes, report[0].Mistakes)
		})
	}

	report, _ := evaluate(t, at.Eval{Say: "Hello"}, at.Fail(errors.New("quota")))
	require.Zero(t, report.Rate(), "a failed turn makes no calls, and still does not pass")
	require.Zero(t, at.Report{}.Rate())
}

func TestArgumentsMatch(t *testing.T) {
	const made = `{"id":"4","size":2.0,"tags":["a","B"],"place":{"city":"Oslo","zip":"0150"},"note":""}`
	for want, matches := range map[string]bool{
		``: true, `{}`: true, `{"id":4,"size":2}`: true, `{"tags":["a","b"]}`: true, `{"place":{"city":"oslo"}}`: true, `{"other":null}`: true,
		`{"id":5}`: false, `{"tags":["a"]}`: false, `{"place":{"zip":150}}`: false, `{"other":""}`: false, `{"note":null}`: false, `{"id":["4"]}`: false,
	} {
		report, _ := evaluate(t, at.Eval{Say: "List", Calls: []at.Use{{Name: "list_notes", Arguments: want}}}, at.Call("list_notes", made))
		require.Equal(t, matches, report.Rate() == 1, want)
	}
	require.Contains(t, failuresOf(t, func(t testing.TB) {
		evaluate(t, at.Eval{Say: "List", Calls: []at.Use{{Name: "list_notes", Arguments: "{id:4}"}}})
	}), "not a JSON object")
}

func TestOrderNeverChangesAVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	wants := []at.Use{{Name: "add_note"}, {Name: "add_note", Arguments: `{"title":"a"}`}, {Name: "add_note", Arguments: `{"title":"b"}`}}
	for range 20 {
		var steps []at.Step
		for _, i := range random.Perm(3) {
			steps = append(steps, at.Call("add_note", note{"abc"[i : i+1]}))
		}
		random.Shuffle(len(wants), func(i, j int) { wants[i], wants[j] = wants[j], wants[i] })
		report, _ := evaluate(t, at.Eval{Say: "Add three", Calls: wants}, at.Together(steps...))
		require.Empty(t, report[0].Mistakes)
	}
}

func TestCardsAreConfirmedOnlyOnRequest(t *testing.T) {
	for _, confirm := range []bool{false, true} {
		report, book := evaluate(t, at.Eval{Say: "Delete ideas", Calls: []at.Use{{Name: "delete_note"}}, Confirm: confirm}, at.Call("delete_note", note{"Ideas"}))
		require.Empty(t, report[0].Mistakes)
		require.Equal(t, !confirm, slices.Contains(book.notes, note{"Ideas"}))
	}
}
