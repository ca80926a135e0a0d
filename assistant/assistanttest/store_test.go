package assistanttest_test

import (
	"testing"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/approval"
	"github.com/pageact/pageact/assistant/assistanttest"
	"github.com/pageact/pageact/conversation"
)

func TestMemoryStoresConform(t *testing.T) {
	type threads = conversation.Store
	assistanttest.CheckStore(t, func(*testing.T) assistanttest.Store {
		return struct {
			threads
			approval.Store
			action.Feed
		}{conversation.InMemory(), approval.InMemory(), action.InMemoryFeed()}
	})
}
