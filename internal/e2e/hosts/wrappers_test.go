package hosts

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-chi/chi/v5/middleware"
	"github.com/klauspost/compress/gzhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/assistant"
)

// A delivery is how a reply gets through.
type delivery int

const (
	live     delivery = iota // word by word, with heartbeats
	heldBack                 // whole, at the end
	cut                      // by the transcript
)

// flushing has Flush but no Unwrap, so it hides the connection's deadlines.
type flushing struct {
	http.ResponseWriter
	http.Flusher
}

func hideDeadlines(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(flushing{w, w.(http.Flusher)}, r) })
}

func hideFlush(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(struct{ http.ResponseWriter }{w}, r) })
}

func timeoutHandler(d time.Duration) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler { return http.TimeoutHandler(next, d, "") }
}

func TestBehindWrappers(t *testing.T) {
	const silence, short = 100 * time.Second, 10 * time.Second
	for _, host := range []struct {
		name     string
		wrap     func(http.Handler) http.Handler
		timeouts time.Duration
		gzipped  bool
		want     delivery
	}{
		{name: "nothing"},
		{name: "WriteTimeout and ReadTimeout", timeouts: short},
		{name: "chi's Compress", wrap: middleware.Compress(5), timeouts: short},
		{name: "chi's Compress for streams", wrap: middleware.Compress(5, "text/*"), timeouts: short, gzipped: true},
		{name: "chi's Timeout", wrap: middleware.Timeout(short), timeouts: short},
		{name: "gzhttp", wrap: func(h http.Handler) http.Handler { return gzhttp.GzipHandler(h) }, timeouts: short},
		{name: "no Flush", wrap: hideFlush, want: heldBack},
		{name: "no Flush, and WriteTimeout", wrap: hideFlush, timeouts: short, want: cut},
		{name: "no Unwrap, and WriteTimeout", wrap: hideDeadlines, timeouts: short, want: cut},
		{name: "a long TimeoutHandler", wrap: timeoutHandler(time.Hour), want: heldBack},
		{name: "a short TimeoutHandler", wrap: timeoutHandler(short), want: cut},
	} {
		for _, protocol := range []string{"HTTP1", "HTTP2"} {
			t.Run(host.name+"/"+protocol, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					a := newApp(t, assistant.InMemory())
					server := &http.Server{Handler: a, ReadTimeout: host.timeouts, WriteTimeout: host.timeouts, Protocols: new(http.Protocols)}
					server.Protocols.SetHTTP1(protocol == "HTTP1")
					server.Protocols.SetUnencryptedHTTP2(protocol == "HTTP2")
					var encoding string
					if host.wrap != nil {
						server.Handler = host.wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
							if a.ServeHTTP(w, r); r.Method == http.MethodPost && host.gzipped {
								encoding = w.Header().Get("Content-Encoding")
							}
						}))
					}
					client, start := connect(t, server), time.Now()
					time.AfterFunc(silence, a.proceed)

					reply := client.Post(t.Context(), hello)
					reply.Until(opening)
					firstWords := time.Since(start)
					reply.All()
					switch host.want {
					case live:
						assert.Zero(t, firstWords)
						assert.Equal(t, 6, reply.Pings, "one each 15 seconds")
					case heldBack:
						assert.Equal(t, silence, firstWords)
					case cut:
						require.Empty(t, reply.End)
						a.assertWhole(t, client)
						return
					}
					assert.Equal(t, opening+closing, reply.Text)
					assert.Equal(t, "stop", reply.End)
					a.assertWhole(t, client)
					synctest.Wait()
					assert.Equal(t, host.gzipped, encoding == "gzip")
				})
			})
		}
	}
}

func TestRelayedStreamOutlastsTimeouts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := assistant.InMemory()
		holder, other := newApp(t, store), newApp(t, store)
		client := connect(t, &http.Server{Handler: holder})
		first := client.Post(t.Context(), hello)
		require.True(t, first.Until(opening))
		first.Close()

		time.AfterFunc(100*time.Second, holder.proceed)
		relayed := connect(t, &http.Server{Handler: other, ReadTimeout: time.Second, WriteTimeout: time.Second}).Resume(t.Context()).All()
		assert.Equal(t, opening+closing, relayed.Text)
		assert.Equal(t, 6, relayed.Pings)
		holder.assertWhole(t, client)
	})
}
