package assistanttest_test

import (
	"testing"

	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/assistant/assistanttest"
)

func TestMemoryStoresConform(t *testing.T) {
	assistanttest.CheckStore(t, func(*testing.T) assistant.Store { return assistant.InMemory() })
}
