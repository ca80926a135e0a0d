package jsonlimit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pageact/pageact/internal/jsonlimit"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestValid(t *testing.T) {
	for data, want := range map[string]bool{
		`{"a":[1,null]}`: true, ``: false, `{"a":1}x`: false, `{"a":"\`: false, `]]]`: false,
		nested(64): true, nested(65): false, strings.Repeat("[", 8<<20): false,
		`"\"` + nested(100) + `"`:   true,
		`["\\",` + nested(64) + `]`: false,
	} {
		assert.Equal(t, want, jsonlimit.Valid([]byte(data)), "%.40s", data)
	}
}

func FuzzValid(f *testing.F) {
	f.Add([]byte(`{"a":[1e3,"\"[\u00e9",null]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if strings.Count(string(data), "[")+strings.Count(string(data), "{") <= jsonlimit.MaxDepth {
			assert.Equal(t, json.Valid(data), jsonlimit.Valid(data))
		}
	})
}

func BenchmarkValid(b *testing.B) {
	data := []byte("[" + strings.Repeat(`{"role":"user","text":"Add milk to my list"},`, 8<<20/45) + "0]")
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		jsonlimit.Valid(data)
	}
}
