package clip

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"
)

func TestRunesCountsCharacters(t *testing.T) {
	assert.Equal(t, "ééé", Runes("ééé", 3))
	assert.Equal(t, "éé…", Runes("éééé", 3))
}

func TestJSONDropsKeysAndReplacesLeavesAtAnyDepth(t *testing.T) {
	got := JSON(nil, gjson.Parse(`{"x":1, "a":[{"x":2,"b":"long"}, 3, null], "c":{}}`), func(key string) bool { return key == "x" },
		func(key string, leaf gjson.Result) string {
			if leaf.Type == gjson.Number {
				return key
			}
			return Runes(leaf.Str, 3)
		})
	assert.Equal(t, `{"a":[{"b":"lo…"},"a",null],"c":{}}`, string(got))
}
