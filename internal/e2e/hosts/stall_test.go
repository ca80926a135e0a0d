package hosts

import (
	"bytes"
	"net/http"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/conversation"
)

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestStalledReadersHoldUpNothing(t *testing.T) {
	const readers, size = 100, 2 << 20
	a := newApp(t, assistant.InMemory())
	a.speak = func(text func([]byte)) {
		for delta, n := bytes.Repeat([]byte("x"), 1<<10), 0; n < size; n += len(delta) {
			text(delta)
		}
	}
	// With no deadlines, nothing but the test ever drops these readers.
	client := connect(t, &http.Server{Handler: hideDeadlines(a)})
	require.True(t, client.Post(t.Context(), hello).Until(opening))
	for range readers - 1 {
		require.True(t, client.Resume(t.Context()).Until(opening))
	}

	before := heapInUse()
	a.proceed()
	assert.Equal(t, conversation.Completed, (<-a.ended).Outcome)
	assert.Less(t, heapInUse()-before, 16*size, "a copy for each reader would be %d times the reply", readers)

	assert.Len(t, client.Transcript(t.Context()).Text, len(opening)+size+len(closing))
	assert.NoError(t, a.Shutdown(t.Context()))
}

func TestStalledReaderIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, returned := newApp(t, assistant.InMemory()), make(chan string, 8)
		client := connect(t, &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			a.ServeHTTP(w, r)
			returned <- r.Method
		})})
		starter := client.Post(t.Context(), hello)
		defer starter.Close()
		require.True(t, starter.Until(opening))
		resumer := client.Resume(t.Context())
		defer resumer.Close()
		require.True(t, resumer.Until(opening))

		time.Sleep(61 * time.Second) // to the next heartbeat, and 45 seconds for it to be taken
		require.Len(t, returned, 1, "the starter's request stays, since it runs the turn")
		assert.Equal(t, http.MethodGet, <-returned)
		a.proceed()
		assert.Equal(t, http.MethodPost, <-returned)
		a.assertWhole(t, client)
	})
}
