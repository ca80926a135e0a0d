package assistant_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/assistant/assistanttest"
	"github.com/pageact/pageact/model"
)

func TestTheModelMayLeaveOutWhatIsAskedFor(t *testing.T) {
	m := assistanttest.Script(assistanttest.Say("Hello."))
	newWorld(t, nil, withBooking(action.Write), func(w *world) { w.config.Model = m }).say("Hi")

	tools := m.Requests()[0].Tools
	i := slices.IndexFunc(tools, func(tool model.Tool) bool { return tool.Name == "book" })
	require.GreaterOrEqual(t, i, 0)
	assert.Empty(t, gjson.Get(tools[i].Schema, "required").Array())
	assert.Contains(t, tools[i].Description, "Book a room. Leave out any value")
}
