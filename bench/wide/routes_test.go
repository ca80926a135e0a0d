package wide

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/model"
)

// stalled is a model that says its deltas, and then waits to be stopped.
type stalled struct {
	deltas int
	said   *sync.WaitGroup
}

func (m stalled) Step(ctx context.Context, _ *model.Request, text func([]byte)) (model.Reply, error) {
	text([]byte(saying(m.deltas).Text))
	m.said.Done()
	<-ctx.Done()
	return model.Reply{}, ctx.Err()
}

// A tab joins a running turn, gets the deltas so far, and leaves.
func BenchmarkResume(b *testing.B) {
	sizes(b, 200, func(b *testing.B, deltas int) {
		m := stalled{deltas, new(sync.WaitGroup)}
		m.said.Add(1)
		a := newApp(b, assistant.Config{Model: m})
		ann := action.WithCaller(b.Context(), action.Session("ann"))
		go func() { _, _ = a.Send(ann, assistant.Message{Text: "Hello"}) }() // stopped by the benchmark's end
		m.said.Wait()
		left, leave := context.WithCancel(b.Context())
		leave()
		r := httptest.NewRequestWithContext(left, http.MethodGet, "/assistant/chat/stream", nil)
		r.Header.Set("User", "ann")
		measure(b, func(string) {
			w := httptest.NewRecorder()
			if a.ServeHTTP(w, r); w.Body.Len() < deltas/10*len(sentence) {
				b.Fatal(w.Body)
			}
		})
	})
}

// That many turns are opened, and once all are streaming, each is stopped.
func BenchmarkOpenStreams(b *testing.B) {
	sizes(b, 1000, func(b *testing.B, streams int) {
		m := stalled{20, new(sync.WaitGroup)}
		a := newApp(b, assistant.Config{Model: m})
		measure(b, func(round string) {
			var open sync.WaitGroup
			m.said.Add(streams)
			for i := range streams {
				open.Go(func() { a.do(fmt.Sprint(round, "/", i), http.MethodPost, "", `{"messages":[`+words(1, 1)+`]}`, "Lyon") })
			}
			m.said.Wait()
			for i := range streams {
				a.do(fmt.Sprint(round, "/", i), http.MethodPost, "/stop", "", "")
			}
			open.Wait()
		})
	})
}

func BenchmarkPostAction(b *testing.B) {
	sizes(b, 20, func(b *testing.B, n int) {
		a := newApp(b, assistant.Config{Actions: saveOrders(n)})
		measure(b, func(user string) { a.do(user, http.MethodPost, "/actions/save_0", anOrder, `"ran":"yes"`) })
	})
}

func BenchmarkListActions(b *testing.B) {
	sizes(b, 20, func(b *testing.B, n int) {
		a := newApp(b, assistant.Config{Actions: saveOrders(n)})
		measure(b, func(user string) { a.do(user, http.MethodGet, "/actions", "", fmt.Sprint("save_", n-1)) })
	})
}

// One poll by each of that many tabs, whose people have each written something.
func BenchmarkFeed(b *testing.B) {
	stores(b, func(b *testing.B, open func(*testing.B) assistant.Store) {
		sizes(b, 500, func(b *testing.B, tabs int) {
			a := newApp(b, assistant.Config{Store: open(b), Feed: true})
			people := make([]string, tabs)
			for i := range people {
				people[i] = fmt.Sprint("tab", i)
				require.NoError(b, a.Actions().Touch(action.WithCaller(b.Context(), action.Session(people[i])), "orders"))
			}
			measure(b, func(string) {
				for _, user := range people {
					a.do(user, http.MethodPost, "/changes", `{"since":{}}`, `"touches":["orders"]`)
				}
			})
		})
	})
}
