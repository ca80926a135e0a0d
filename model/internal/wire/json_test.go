package wire

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQuotingAgreesWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("aaaaaaaa !#[]\"\\\n\t\x00\x1f\x7fé¢\u2028ܜ😀")
	for range 5000 {
		runes := make([]rune, random.IntN(40))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		quoted, decoded := Quote(string(runes)), ""
		require.NoError(t, json.Unmarshal([]byte(quoted), &decoded))
		require.Equal(t, string(runes), decoded)

		var text Text
		text.unescape([]byte(quoted[1 : len(quoted)-1]))
		require.Equal(t, decoded, text.String())
	}
}

func TestOfferedSchema(t *testing.T) {
	const usual = `{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"integer"}},"required":["z"],"additionalProperties":false}`
	assert.Equal(t, usual, offeredSchema(usual, false, true), "the order is kept")
	assert.Equal(t, `{"type":"object","properties":{"a":{},"b":{}},"$defs":{"B":{"properties":{"b":{}}}}}`,
		offeredSchema(`{"anyOf":[{"properties":{"a":{}}},{"$ref":"#/$defs/B"}],"$defs":{"B":{"properties":{"b":{}}}},"required":null}`, false, true))
	assert.JSONEq(t, `{"type":"object","properties":{
		"const":{"type":"integer","nullable":true,"description":"Rank (enum: [1,2], exclusiveMinimum: 0)"},
		"tags":{"type":"array","items":{"type":"string","enum":["a"]}}}}`,
		offeredSchema(`{"additionalProperties":false,"$defs":{"Tag":{"type":"string","enum":["a"]}},"properties":{
		"const":{"type":["integer","null"],"description":"Rank","enum":[1,2],"exclusiveMinimum":0},
		"tags":{"type":"array","items":{"$ref":"#/$defs/Tag"}}}}`, true, true))
}
