// Turnbench measures servers that turn a useChat POST into a UI message stream. It plays both
// the browsers and the model, on loopback, and checks every response. See ../README.md.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

func logf(format string, a ...any)   { fmt.Fprintf(os.Stderr, "turnbench: "+format+"\n", a...) }
func fatalf(format string, a ...any) { logf(format, a...); os.Exit(2) }

func main() {
	type entry struct{ name, command string }
	var servers []entry
	flag.Func("server", "`name=command` of a server to measure (repeatable)", func(v string) error {
		name, command, ok := strings.Cut(v, "=")
		if !ok {
			return errors.New("want name=command")
		}
		servers = append(servers, entry{name, command})
		return nil
	})
	names := flag.String("workloads", "chat,paced,tool,history,hold", "workloads to run")
	dur := flag.Duration("duration", 5*time.Second, "measured time for each server and workload")
	warm := flag.Duration("warmup", 2*time.Second, "unmeasured time before that")
	rounds := flag.Int("rounds", 1, "interleaved repetitions; the median one is reported")
	conc := flag.Int("conc", 0, "concurrent clients (0: the workload's own)")
	baseline := flag.String("baseline", "", "`names` of servers; ratios are against the best of these (default: the first server)")
	flag.Parse()
	if len(servers) == 0 || *rounds < 1 || *conc < 0 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	var chosen []*workload
	for name := range strings.SplitSeq(*names, ",") {
		w := findWorkload(name)
		if w == nil {
			fatalf("unknown workload %q", name)
		}
		chosen = append(chosen, w)
	}
	serial.Store(time.Now().UnixMicro()) // so that a database never meets the same person twice
	debug.SetGCPercent(400)              // leave the cores to the server

	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-stop
		if s := running.Load(); s != nil {
			s.signal(syscall.SIGKILL)
		}
		os.Exit(130)
	}()

	var results []result
	for _, w := range chosen {
		runs := make([][]result, len(servers))
		for range *rounds {
			for i, s := range servers {
				r := measure(w, s.name, s.command, cmp.Or(*conc, w.conc), *warm, *dur)
				logf("%s/%s: %d turns, %.0f us CPU each, %d failures %s", w.name, s.name, r.Turns, r.CPU, r.Failures, r.FirstError)
				runs[i] = append(runs[i], r)
			}
		}
		for _, rs := range runs {
			results = append(results, median(rs))
		}
	}
	printTable(results, strings.Split(cmp.Or(*baseline, servers[0].name), ","))
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"results": results}); err != nil {
		fatalf("%v", err)
	}
	if slices.ContainsFunc(results, func(r result) bool { return r.Failures > 0 }) {
		os.Exit(1)
	}
}

// median picks the middle round, and gives it the failures of all rounds.
func median(rs []result) result {
	sorted := slices.SortedFunc(slices.Values(rs), func(a, b result) int { return cmp.Compare(a.score(), b.score()) })
	m := sorted[len(sorted)/2]
	m.Failures = 0
	for _, r := range rs {
		m.Failures += r.Failures
		m.FirstError = cmp.Or(m.FirstError, r.FirstError)
		m.Rounds = append(m.Rounds, r.score())
	}
	return m
}

func printTable(results []result, baseline []string) {
	best := map[string]float64{}
	for _, r := range results {
		if b, ok := best[r.Workload]; slices.Contains(baseline, r.Server) && r.Failures == 0 && (!ok || r.score() < b) {
			best[r.Workload] = r.score()
		}
	}
	tw := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(tw, "workload\tserver\tCPU us/turn\tsys\tKiB/stream\trange\tratio\tturns/s\tfirst p50 ms\tp99 ms\tturn p50 ms\treads\tRSS MiB\tturns\tfailed\t")
	for _, r := range results {
		ratio, perStream, spread := "-", "-", "-"
		if b := best[r.Workload]; b > 0 && r.Failures == 0 && r.score() > 0 {
			ratio = fmt.Sprintf("%.2fx", b/r.score())
		}
		if r.Workload == "hold" {
			perStream = fmt.Sprintf("%.1f", r.PerStream)
		}
		if len(r.Rounds) > 1 {
			spread = fmt.Sprintf("%.0f-%.0f", slices.Min(r.Rounds), slices.Max(r.Rounds))
		}
		fmt.Fprintf(tw, "%s\t%s\t%.0f\t%.0f\t%s\t%s\t%s\t%.0f\t%.1f\t%.1f\t%.1f\t%.0f\t%.0f\t%d\t%d\t\n",
			r.Workload, r.Server, r.CPU, r.SysCPU, perStream, spread, ratio, r.TurnsPerSec, r.FirstP50, r.FirstP99, r.TurnP50, r.Reads, r.RSS, r.Turns, r.Failures)
	}
	tw.Flush()
	fmt.Printf("ratio: times less CPU per turn (hold: RSS per stream) than the best of %s\n", strings.Join(baseline, ", "))
}
