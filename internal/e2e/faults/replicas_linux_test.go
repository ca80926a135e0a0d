package faults

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/internal/e2e/chatclient"
)

func say(id, script string) string { return chatclient.Message(id, plan(id, script)) }

func statuses(reply *chatclient.Reply) []string { return slices.Sorted(maps.Values(reply.Rows)) }

// The lease here is an hour, so nothing passes by waiting for it, and each
// replica has one connection.
func TestTwoReplicas(t *testing.T) {
	c := startCluster(t, time.Hour, 1)
	a, b := c.replicas[0], c.replicas[1]
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()

	t.Run("the other resumes a turn whose tab has closed", func(t *testing.T) {
		first := a.as("resumer").Post(ctx, say("resumed", "save,wait"))
		require.True(t, first.Until(waiting))
		first.Close()
		resumed := b.as("resumer").Resume(ctx)
		require.True(t, resumed.Until(waiting), "the words so far come while the turn runs")
		c.provider.proceed()
		assert.Equal(t, "stop", resumed.All().End)
		assert.Equal(t, "On it. "+waiting, resumed.Text)
		assert.Equal(t, []string{"done"}, statuses(resumed))
		assert.Equal(t, http.StatusNoContent, b.as("resumer").Resume(ctx).Status)
	})

	stop := func(user string) int { return b.as(user).Do(ctx, http.MethodPost, "/stop", nil).Status }
	t.Run("the other stops the model", func(t *testing.T) {
		reply := a.as("stopper").Post(ctx, say("stopped", "wait"))
		require.True(t, reply.Until(waiting))
		require.Equal(t, http.StatusNoContent, stop("stopper"))
		assert.Equal(t, "other", reply.All().End)
		shown := b.as("stopper").Transcript(ctx)
		assert.Equal(t, waiting, shown.Text)
		assert.Equal(t, "stopped", shown.JSON.Get("outcome").Str)
		assert.Equal(t, "stop", b.as("stopper").Post(ctx, say("next", "save")).All().End)
	})

	t.Run("the other stops a turn, whose running write finishes", func(t *testing.T) {
		reply := a.as("writer").Post(ctx, say("writing", "hold+save"))
		c.awaitRun(t, "writing/0/0")
		require.Equal(t, http.StatusNoContent, stop("writer"))
		c.release(t)
		assert.Equal(t, "other", reply.All().End)
		assert.Equal(t, []string{"done", "refused"}, statuses(reply))
		assert.Zero(t, c.runsOf("writing/0/1"))
	})

	t.Run("a message sent to both runs once", func(t *testing.T) {
		var sending sync.WaitGroup
		for i := range 8 {
			sending.Go(func() {
				reply := c.replicas[i%2].as("retrier").Post(ctx, say("retried", "save")).All()
				assert.Equal(t, "On it. "+finished("retried"), reply.Text, reply.JSON)
			})
		}
		sending.Wait()
		assert.Equal(t, "stop", b.as("retrier").Post(ctx, say("retried", "save")).All().End)
		assert.Equal(t, 1, c.runsOf("retried/0/0"))
		assert.Equal(t, 2, c.provider.asked("retried"), "the model's two steps")
	})

	t.Run("a card confirmed on both runs once", func(t *testing.T) {
		cards := a.as("confirmer").Post(ctx, say("gated", "send")).All().Cards
		require.Len(t, cards, 1)
		answer, got := chatclient.Answers(map[string]bool{cards[0].Approval: true}), make([]int, 8)
		var sending sync.WaitGroup
		for i := range got {
			sending.Go(func() { got[i] = c.replicas[i%2].as("confirmer").Post(ctx, answer).All().Status })
		}
		sending.Wait()
		assert.ElementsMatch(t, append(slices.Repeat([]int{http.StatusConflict}, 7), http.StatusOK), got)
		assert.Equal(t, 1, c.runsOf("gated/0/0"))
	})

	t.Run("turns that wait hold no connection", func(t *testing.T) {
		var replies []*chatclient.Reply
		for i := range 8 {
			thinker, worker := fmt.Sprint("thinker", i), fmt.Sprint("worker", i)
			thinking := a.as(thinker).Post(ctx, say(thinker, "wait"))
			require.True(t, thinking.Until(waiting))
			replies = append(replies, thinking, a.as(worker).Post(ctx, say(worker, "hold")))
			c.awaitRun(t, worker+"/0/0")
		}
		assert.Zero(t, c.postgres.sessions("state = 'idle in transaction'"))
		assert.Equal(t, "stop", a.as("passer-by").Post(ctx, say("passing", "save")).All().End)
		c.provider.proceed()
		c.release(t)
		for _, reply := range replies {
			assert.Equal(t, "stop", reply.All().End)
		}
	})

	t.Run("after SIGTERM the other goes on at once", func(t *testing.T) {
		thinking := a.as("thinker").Post(ctx, say("cut-short", "wait"))
		require.True(t, thinking.Until(waiting))
		stubborn := a.as("worker").Post(ctx, say("stubborn", "hold+save"))
		c.awaitRun(t, "stubborn/0/0")
		a.stop(syscall.SIGTERM)
		thinking.Close()
		stubborn.Close()
		assert.True(t, a.process.ProcessState.Success())

		assert.Equal(t, waiting, b.as("thinker").Transcript(ctx).Text)
		replayed := b.as("worker").Post(ctx, say("stubborn", "hold+save")).All()
		assert.Equal(t, "error", replayed.End)
		assert.Equal(t, []string{"ended", "refused"}, statuses(replayed))
		for _, user := range []string{"thinker", "worker"} {
			assert.Equal(t, "stop", b.as(user).Post(ctx, say("after-"+user, "save")).All().End)
		}
		assert.Equal(t, 1, c.runsOf("stubborn/0/0"))
	})
}
