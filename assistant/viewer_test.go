package assistant_test

import (
	"html"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/assistant/assistanttest"
)

func TestAPageDoesNotActAsWhoeverSignedInAfterIt(t *testing.T) {
	m := assistanttest.Script(assistanttest.Say("Hello."))
	w := newWorld(t, nil, func(w *world) { w.config.Model = m })
	tag := w.Panel(newRequest(http.MethodGet, "/", nil), assistant.Panel{})
	viewer := regexp.MustCompile(`"viewer":"(\w+)"`).FindStringSubmatch(html.UnescapeString(string(tag)))
	require.NotNil(t, viewer)

	other := []string{"Pageact-Viewer", viewer[1], "User", "u2"}
	for _, r := range []response{w.say("Hi", other...), w.get("/transcript", other...), w.get("/actions", other...)} {
		assert.Equal(t, http.StatusConflict, r.Code)
		assert.Contains(t, r.json("message").Str, "another account")
	}
	assert.Empty(t, m.Requests())
	assert.Equal(t, http.StatusUnauthorized, w.say("Hi", "Pageact-Viewer", viewer[1], "User", "").Code)
	assert.Equal(t, "Hello.", w.say("Hi", "Pageact-Viewer", viewer[1]).text())
}
