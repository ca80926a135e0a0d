package page_test

import (
	"context"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/page"
)

func TestToolAttributes(t *testing.T) {
	a := newApp(t, addForm+sendForms, nil)
	forms := strings.Split(a.get().html, "<form")
	assert.Contains(t, forms[1], `toolautosubmit tooldescription="Add a task." toolname="add"`)
	assert.Contains(t, forms[3], `toolname="send.2"`)
	assert.NotContains(t, forms[3], "toolautosubmit", "a gated form waits for the person")
}

func TestFormFollowsAllowAndAvailable(t *testing.T) {
	a := newApp(t, addForm, nil)
	a.full = true
	full := a.get().html
	assert.Contains(t, full, `<button disabled title="The list is full.">`)
	assert.NotContains(t, full, ` toolname=`)

	a.caller = action.Session("guest")
	assert.NotContains(t, a.get().html, "<form")
}

func TestMistakesNameTheirCause(t *testing.T) {
	for markup, says := range map[string]string{
		`{{(.For "ad").HTML ""}}`:                      `no action named "ad"`,
		`{{(.For "formless").Attrs}}`:                  "Except",
		`{{(.For "add" "txt" 1).HTML ""}}`:             `no parameter "txt"`,
		`{{((.For "add").Fill "text").HTML ""}}`:       "pairs",
		`{{(.For "add").Field "nope"}}`:                `no parameter "nope"`,
		`{{((.For "ad").Fill "text" 1).Field "text"}}`: `no action named "ad"`,
	} {
		assert.Contains(t, newApp(t, markup, nil).get().html, says)
	}
	_, err := page.Of(context.Background()).For("add").Fill("text", 1).HTML("Add")
	assert.ErrorContains(t, err, "page.Middleware")
}

type event struct {
	Price float64   `json:"price"`
	At    time.Time `json:"at"`
	Tags  []string  `json:"tags"`
	Seats []string  `json:"seats" enum:"a,b,c"`
	Open  bool      `json:"open"`
	Paid  *bool     `json:"paid"`
	Room  int       `json:"room"`
	Venue struct {
		City string `json:"city"`
	} `json:"venue"`
}

// eventApp renders the form that build makes, and gives what the action ran with.
func eventApp(t *testing.T, build func(page.Forms) *page.Form) (*app, *event) {
	var got event
	a := newApp(t, "", nil, &action.Action[event, action.None]{
		Name: "event", Description: "Plan an event.", Effect: action.Write, Allow: action.Anyone,
		Run: action.NoOutput(func(_ context.Context, in event) error { got = in; return nil }),
	})
	a.handler = page.Middleware(a.gate, nil)(rendering(t, build))
	a.caller.Locale, a.caller.TimeZone = "de", time.FixedZone("", 3600)
	return a, &got
}

var noon = time.Date(2027, 3, 4, 11, 0, 0, 0, time.UTC)

func TestFillShowsGoValuesInTheirControls(t *testing.T) {
	a, _ := eventApp(t, func(forms page.Forms) *page.Form {
		return forms.For("event").Choices("room", []action.Choice{{Value: 7, Label: "Hall"}}).
			Fill("price", 1234567.5, "at", noon, "tags", []string{"x", "y"}, "seats", []string{"b"}, "open", true, "paid", new(false), "room", 7, "venue.city", "Köln")
	})
	form := a.get().html
	for _, part := range []string{
		`value="1234567.5"`, `value="2027-03-04T12:00"`, ">\nx\ny</textarea>", `value="a">`, `value="b" checked>`, `<input checked id=`,
		`<option value="false" selected>Nein`, `<option value="7" selected>Hall`, `value="Köln"`,
	} {
		assert.Contains(t, form, part)
	}
}

func TestFixedValuesArriveAsTheyWere(t *testing.T) {
	want := event{Price: 1.234, At: noon.Add(time.Millisecond), Tags: []string{"x", "y"}, Seats: []string{"c"}, Open: true, Room: 1000}
	want.Venue.City = `"Köln" & <co>`
	a, got := eventApp(t, func(forms page.Forms) *page.Form {
		return forms.For("event", "price", want.Price, "at", want.At, "tags", want.Tags, "seats", want.Seats, "open", true,
			"paid", want.Paid, "room", want.Room, "venue.city", want.Venue.City)
	})
	a.follow(a.post(a.get().fill(0)))
	got.At = got.At.UTC()
	assert.Equal(t, want, *got)
}

func TestTypedTextComesBackAsText(t *testing.T) {
	pieces := []string{"<", ">", `"`, "'", "&", "&amp;", "</script>", "</body>", "<form", "{{.}}", " ", "é", "😀", "=", "%"}
	random := rand.New(rand.NewPCG(1, 2))
	a := newApp(t, addForm, nil)
	value := regexp.MustCompile(`type="text" value="([^"<>]*)">`)
	for range 200 {
		typed := strings.Repeat("x", 81)
		for range 10 {
			typed += pieces[random.IntN(len(pieces))]
		}
		refused := a.post(a.get().fill(0, "text", typed))
		shown := value.FindStringSubmatch(refused.html)
		require.NotNil(t, shown, refused.html)
		require.Equal(t, typed, html.UnescapeString(shown[1]))
		require.Equal(t, 1, strings.Count(refused.html, "</script>"))
	}
}
