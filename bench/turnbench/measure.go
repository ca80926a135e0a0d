package main

import (
	"math"
	"slices"
	"sync"
	"time"
)

const (
	turnTimeout = 2 * time.Minute
	maxTurns    = 1_000_000 // in one phase
	maxFailures = 100       // a phase stops early after this many
)

type workload struct {
	name        string
	conc        int
	turns       int      // consecutive turns per person
	calls       []string // tools called, one per upstream request, before the text
	deltas      int
	paced, held bool
	watched     bool // memory and goroutines are logged as it runs
}

var workloads = []*workload{
	{name: "chat", conc: 16, turns: 1, deltas: 200},
	{name: "paced", conc: 200, turns: 1, deltas: 200, paced: true},
	{name: "tool", conc: 16, turns: 1, deltas: 50, calls: []string{"list_tasks", "add_task"}},
	{name: "history", conc: 8, turns: 40, deltas: 50, calls: []string{"list_tasks"}},
	{name: "hold", conc: 2000, turns: 1, deltas: 2 * holdAt, held: true},
	{name: "soak", conc: 20, turns: 10, deltas: 50, calls: []string{"list_tasks"}, paced: true, watched: true},
}

func findWorkload(name string) *workload {
	for _, w := range workloads {
		if w.name == name {
			return w
		}
	}
	return nil
}

type result struct {
	Workload    string    `json:"workload"`
	Server      string    `json:"server"`
	Concurrency int       `json:"concurrency"`
	Turns       int       `json:"turns"`
	Failures    int       `json:"failures"`
	FirstError  string    `json:"first_error,omitempty"`
	TurnsPerSec float64   `json:"turns_per_s"`
	CPU         float64   `json:"cpu_us_per_turn"`
	SysCPU      float64   `json:"sys_us_per_turn"`
	FirstP50    float64   `json:"first_delta_p50_ms"`
	FirstP99    float64   `json:"first_delta_p99_ms"`
	TurnP50     float64   `json:"turn_p50_ms"`
	Reads       float64   `json:"client_reads_per_turn"`
	UpBytes     float64   `json:"upstream_request_bytes_per_turn"`
	UpConns     int64     `json:"upstream_connections"`
	IdleRSS     float64   `json:"idle_rss_mib"`
	RSS         float64   `json:"rss_mib"`
	PerStream   float64   `json:"rss_kib_per_stream,omitempty"`
	Rounds      []float64 `json:"score_by_round,omitempty"`
}

// score is the figure that servers are ranked by; lower is better.
func (r result) score() float64 {
	if r.Workload == "hold" {
		return r.PerStream
	}
	return r.CPU
}

type tally struct {
	sync.Mutex
	samples  []sample
	failures int
	first    error
}

// add records a turn and reports whether the phase may go on.
func (t *tally) add(s sample, err error) bool {
	t.Lock()
	defer t.Unlock()
	if err == nil {
		t.samples = append(t.samples, s)
	} else if t.failures++; t.first == nil {
		t.first = err
	}
	return t.failures < maxFailures && len(t.samples) < maxTurns
}

// measure runs one workload against a newly started server. CPU is read with no turn in flight,
// before and after, so it belongs to exactly the turns counted.
func measure(w *workload, name, command string, conc int, warm, dur time.Duration) result {
	r := result{Workload: w.name, Server: name, Concurrency: conc}
	up, err := startUpstream()
	if err != nil {
		fatalf("%v", err)
	}
	defer up.ln.Close()
	srv, err := startServer(command, up.ln.Addr().String())
	if err != nil {
		r.Failures, r.FirstError = 1, err.Error()
		return r
	}
	defer srv.stop()
	r.IdleRSS = mib(srv.usage().rss)
	clients := make([]*client, conc)
	for i := range clients {
		clients[i] = &client{addr: srv.addr, up: up}
		defer clients[i].close()
	}

	var t tally
	if w.held {
		// Only enough to load lazy code: a long warm-up leaves spare heap that would hide the streams' cost.
		for range 20 {
			t.add(clients[0].turn(findWorkload("chat"), "p"+nextID(), 1, nil))
		}
	} else {
		load(&t, w, clients, warm, false)
	}
	t.samples = nil // failures during the warm-up still count

	before, sent, start := srv.usage(), up.reqBytes.Load(), time.Now()
	if w.watched {
		defer watch(srv, dur/10)()
	}
	var heldRSS int64
	if w.held {
		heldRSS = hold(&t, w, clients, up, srv)
	} else {
		load(&t, w, clients, dur, true)
	}
	elapsed, after := time.Since(start), srv.usage()

	r.Turns, r.Failures, r.RSS, r.UpConns = len(t.samples), t.failures, mib(after.rss), up.conns.Load()
	if t.first != nil {
		r.FirstError = t.first.Error()
	}
	if r.Turns == 0 {
		return r
	}
	if w.held {
		r.RSS, r.PerStream = mib(heldRSS), round(float64(heldRSS-before.rss)/1024/float64(conc))
	}
	n := float64(r.Turns)
	r.TurnsPerSec = round(n / elapsed.Seconds())
	r.CPU = round(float64((after.user + after.sys - before.user - before.sys).Microseconds()) / n)
	r.SysCPU = round(float64((after.sys - before.sys).Microseconds()) / n)
	r.UpBytes = round(float64(up.reqBytes.Load()-sent) / n)
	var firsts, totals []time.Duration
	for _, s := range t.samples {
		firsts, totals = append(firsts, s.first), append(totals, s.total)
		r.Reads += float64(s.reads)
	}
	r.Reads = round(r.Reads / n)
	r.FirstP50, r.FirstP99, r.TurnP50 = quantileMS(firsts, .5), quantileMS(firsts, .99), quantileMS(totals, .5)
	return r
}

// watch logs what the server holds, every so often, until stop is called.
func watch(srv *server, every time.Duration) (stop func()) {
	done, start := make(chan struct{}), time.Now()
	go func() {
		for tick := time.Tick(every); ; {
			select {
			case <-tick:
				logf("after %s: %.1f MiB RSS, %s", time.Since(start).Round(time.Second), mib(srv.usage().rss), srv.describe())
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

// load has every client play one new person after another for d. With whole, a conversation that
// has begun is finished, so that every server is measured on the same mix of history lengths.
func load(t *tally, w *workload, clients []*client, d time.Duration, whole bool) {
	deadline := time.Now().Add(d)
	var wg sync.WaitGroup
	for i, c := range clients {
		wg.Go(func() {
			if w.paced { // spread the starts over one reply's length
				time.Sleep(time.Duration(w.deltas) * pace * time.Duration(i) / time.Duration(len(clients)))
			}
			for {
				person := "p" + nextID()
				for nth := 1; nth <= w.turns; nth++ {
					s, err := c.turn(w, person, nth, nil)
					if !t.add(s, err) {
						return
					}
					if err != nil || (!whole && time.Now().After(deadline)) {
						break
					}
				}
				if time.Now().After(deadline) {
					return
				}
			}
		})
	}
	wg.Wait()
}

// hold opens every stream, 32 at a time, reads RSS while all are paused mid-reply, then lets them finish.
func hold(t *tally, w *workload, clients []*client, up *upstream, srv *server) (rss int64) {
	var opened, finished sync.WaitGroup
	opening := make(chan struct{}, 32)
	deadline := time.Now().Add(turnTimeout)
	for _, c := range clients {
		opening <- struct{}{}
		if time.Now().After(deadline) { // the first streams have timed out, and count as failures
			break
		}
		opened.Add(1)
		ready := sync.OnceFunc(func() { <-opening; opened.Done() })
		finished.Go(func() {
			defer ready()
			t.add(c.turn(w, "p"+nextID(), 1, ready))
		})
	}
	opened.Wait()
	time.Sleep(time.Second)
	rss = srv.usage().rss
	close(up.release)
	finished.Wait()
	return rss
}

func quantileMS(d []time.Duration, q float64) float64 {
	slices.Sort(d)
	return round(d[int(q*float64(len(d)-1))].Seconds() * 1000)
}

func mib(n int64) float64     { return round(float64(n) / (1 << 20)) }
func round(x float64) float64 { return math.Round(x*100) / 100 }
