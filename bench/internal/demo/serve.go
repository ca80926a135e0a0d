package demo

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"sync"
	"syscall"
)

// Person is one conversation, in the peer's own message type, and one task list.
type Person[M any] struct {
	sync.Mutex // held for the length of a turn
	History    []M
	Tasks      Tasks
}

// People are made when they are first met.
type People[M any] struct{ m sync.Map }

// Get returns who sent r.
func (ps *People[M]) Get(r *http.Request) *Person[M] {
	p, _ := ps.m.LoadOrStore(User(r), new(Person[M]))
	return p.(*Person[M])
}

// User returns the name of who sent r.
func User(r *http.Request) string { return r.Header.Get("X-Demo-User") }

// Client keeps upstream connections alive under load; net/http's default keeps only two.
func Client() *http.Client {
	return &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4096}}
}

// Env has no defaults, so that no peer falls back to a provider's public address.
func Env(name string) string {
	v := os.Getenv(name)
	if v == "" {
		log.Fatalf("%s is not set", name)
	}
	return v
}

// Serve runs until SIGTERM, writing a CPU profile to $BENCH_CPUPROFILE if that is set.
func Serve(h http.HandlerFunc) {
	if path := os.Getenv("BENCH_CPUPROFILE"); path != "" {
		f, err := os.Create(path)
		if err != nil {
			log.Fatal(err)
		}
		if err := pprof.StartCPUProfile(f); err != nil {
			log.Fatal(err)
		}
		defer pprof.StopCPUProfile()
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM)
	mux := http.NewServeMux()
	mux.Handle("POST /assistant", h)
	mux.HandleFunc("GET /runtime", describeRuntime)
	go func() { log.Fatal(http.ListenAndServe(Env("ADDR"), mux)) }()
	<-stop
}

func describeRuntime(w http.ResponseWriter, _ *http.Request) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	fmt.Fprintf(w, "%d goroutines, %.1f MiB of live heap", runtime.NumGoroutine(), float64(live[0].Value.Uint64())/(1<<20))
}

// UserText returns the text of the newest message in a useChat POST, or answers 400.
func UserText(w http.ResponseWriter, r *http.Request) (text string, ok bool) {
	var body struct {
		Messages []struct{ Parts []struct{ Type, Text string } }
	}
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&body) != nil || len(body.Messages) == 0 {
		http.Error(w, "bad request", http.StatusBadRequest)
		return "", false
	}
	for _, p := range body.Messages[len(body.Messages)-1].Parts {
		if p.Type == "text" {
			text += p.Text
		}
	}
	return text, true
}

// SetHeaders marks a response as a UI message stream.
func SetHeaders(w http.ResponseWriter) {
	h := w.Header()
	h.Set("Content-Type", "text/event-stream")
	h.Set("Cache-Control", "no-cache")
	h.Set("X-Vercel-Ai-Ui-Message-Stream", "v1")
}

// Handle wraps a peer's turn in what every turn needs.
func Handle[M any](turn func(r *http.Request, p *Person[M], text string, ui *UI) error) http.HandlerFunc {
	var people People[M]
	return func(w http.ResponseWriter, r *http.Request) {
		text, ok := UserText(w, r)
		if !ok {
			return
		}
		p := people.Get(r)
		p.Lock()
		defer p.Unlock()
		SetHeaders(w)
		ui := &UI{w: w}
		ui.enc = json.NewEncoder(&ui.buf)
		_ = ui.Queue(Part{Type: "start", MessageID: rand.Text()})
		if err := turn(r, p, text, ui); err != nil {
			_ = ui.Queue(Part{Type: "error", ErrorText: err.Error()})
		} else {
			_ = ui.Queue(Part{Type: "finish"})
		}
		ui.buf.WriteString("data: [DONE]\n\n")
		_, _ = w.Write(ui.buf.Bytes())
	}
}
