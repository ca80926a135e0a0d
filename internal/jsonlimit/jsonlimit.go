// Package jsonlimit checks untrusted JSON before anything recurses into it.
package jsonlimit

import "github.com/tidwall/gjson"

// MaxDepth is how many arrays and objects may be open at once.
const MaxDepth = 64

// MaxBody is the most bytes that a request's body may have, on every surface.
const MaxBody = 8 << 20

// Valid reports whether data is one well-formed JSON value, at most
// [MaxDepth] deep. It takes linear time and does not allocate.
func Valid(data []byte) bool {
	// Depth comes first, because gjson's validator recurses without a limit.
	return shallow(data) && gjson.ValidBytes(data)
}

func shallow(data []byte) bool {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			if depth++; depth > MaxDepth {
				return false
			}
		case ']', '}':
			depth--
		}
	}
	return true
}
