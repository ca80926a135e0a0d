package hosts

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/internal/e2e/chatclient"
)

func TestShutdownLetsTurnsFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newApp(t, assistant.InMemory())
		server := &http.Server{Handler: a}
		client := connect(t, server)
		running := client.Post(t.Context(), hello)
		require.True(t, running.Until(opening))

		returned := make(chan error, 1)
		go func() { returned <- a.Shutdown(t.Context()) }()
		time.Sleep(5 * time.Second)
		newcomer := client
		newcomer.User = "grace"
		refused := newcomer.Post(t.Context(), hello)
		assert.Equal(t, http.StatusServiceUnavailable, refused.Status)
		assert.Contains(t, refused.JSON.Get("message").Str, "restarting")
		assert.Equal(t, "[]", newcomer.Transcript(t.Context()).JSON.Get("messages").Raw)
		assert.Empty(t, returned)

		a.proceed()
		assert.Equal(t, "stop", running.All().End)
		assert.NoError(t, <-returned)
		a.assertWhole(t, client)
		assert.NoError(t, server.Shutdown(t.Context()))
	})
}

// A turn is interrupted by a shutdown whose context ends, or by its own time limit.
func TestInterruptedTurnIsSettled(t *testing.T) {
	const turnLimit = 10 * time.Minute
	for _, held := range []struct {
		by    string
		write func(ctx context.Context, testEnd <-chan struct{}) error
		row   string
		text  string
	}{
		{by: "the model", row: "done", text: opening},
		{by: "a write", row: "ended", write: func(ctx context.Context, _ <-chan struct{}) error { <-ctx.Done(); return ctx.Err() }},
		{by: "a write that ignores its context", row: "ended", write: func(_ context.Context, end <-chan struct{}) error { <-end; return nil }},
	} {
		for cause, after := range map[string]time.Duration{"Shutdown": 5 * time.Second, "time limit": turnLimit} {
			t.Run(held.by+"/"+cause, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					store := assistant.InMemory()
					old, next := newApp(t, store), newApp(t, store)
					if held.write != nil {
						old.write = func(ctx context.Context) error { return held.write(ctx, t.Context().Done()) }
					}
					start, ended := time.Now(), make(chan *chatclient.Reply)
					running := connect(t, &http.Server{Handler: old}).Post(t.Context(), hello)
					go func() { ended <- running.All() }()
					if cause == "Shutdown" {
						ctx, cancel := context.WithTimeout(t.Context(), after)
						defer cancel()
						require.ErrorIs(t, old.Shutdown(ctx), context.DeadlineExceeded)
					}
					assert.Equal(t, "error", (<-ended).End)
					assert.WithinRange(t, time.Now(), start.Add(after), start.Add(after+3*time.Second))

					client := connect(t, &http.Server{Handler: next})
					replayed := client.Post(t.Context(), hello).All()
					assert.Equal(t, held.text, replayed.Text)
					assert.Equal(t, []string{held.row}, slices.Collect(maps.Values(replayed.Rows)))
					assert.Zero(t, next.writes.Load(), "a retry repeats no write")
					next.proceed()
					assert.Equal(t, "stop", client.Post(t.Context(), chatclient.Message("second", "Again")).All().End)
				})
			})
		}
	}
}
