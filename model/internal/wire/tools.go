package wire

import (
	"fmt"
	"strings"
	"sync"

	"github.com/pageact/pageact/model"
)

// maxToolCache bounds the cache, since pages declare tools of their own.
const maxToolCache = 8 << 20

// A toolCache holds each tool as the wire wants it.
type toolCache struct {
	mu      sync.Mutex
	encoded map[offeredTool]string
	size    int
}

type offeredTool struct {
	model.Tool
	patterns bool
}

// Tools adds the field "tools", and reports whether the request now has any.
func (b *Body) Tools(tools []model.Tool) bool {
	if len(tools) == 0 {
		return false
	}
	if !b.Field("tools") {
		return b.client.config.Extra["tools"] != nil
	}
	cache := &b.client.tools
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.encoded == nil || cache.size > maxToolCache {
		cache.encoded, cache.size = map[offeredTool]string{}, 0
	}
	b.Raw("[")
	for i := range tools {
		tool := offeredTool{tools[i], !b.omit.patterns}
		encoded, ok := cache.encoded[tool]
		if !ok {
			if encoded, b.err = b.client.dialect.encodeTool(tool); b.err != nil {
				return false
			}
			cache.encoded[tool] = encoded
			cache.size += len(encoded) + len(tool.Schema)
		}
		b.Item(encoded)
	}
	b.Raw("]")
	return true
}

func (d *Dialect) encodeTool(tool offeredTool) (string, error) {
	if !IsName(tool.Name) {
		return "", fmt.Errorf("the tool name %q is not 1 to 64 letters, digits, _ or -", tool.Name)
	}
	if !isObject(tool.Schema) {
		return "", fmt.Errorf("the schema of %s is not a JSON object", tool.Name)
	}
	description := ""
	if tool.Description != "" {
		description = `,"description":` + Quote(tool.Description)
	}
	schema := offeredSchema(tool.Schema, d.PlainSchemas, tool.patterns)
	return strings.ToValidUTF8(d.Tool[0]+Quote(tool.Name)+description+d.Tool[1]+schema+d.Tool[2], "\ufffd"), nil
}
