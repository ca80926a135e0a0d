package main

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// server is a server under test. It runs in a process group of its own, and CPU and RSS are
// summed over that group, so a wrapper script does not hide the work.
type server struct {
	addr   string
	pid    int
	exited chan struct{}
}

var running atomic.Pointer[server]

func startServer(command, upstreamAddr string) (*server, error) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{addr: ln.Addr().String(), exited: make(chan struct{})}
	ln.Close()

	cmd := exec.Command("sh", "-c", command)
	for _, kv := range os.Environ() {
		name, _, _ := strings.Cut(strings.ToUpper(kv), "=")
		if !strings.HasPrefix(name, "OPENAI_") && !strings.HasSuffix(name, "_PROXY") {
			cmd.Env = append(cmd.Env, kv)
		}
	}
	cmd.Env = append(cmd.Env, "OPENAI_BASE_URL=http://"+upstreamAddr+"/v1", "OPENAI_API_KEY=test", "OPENAI_MODEL=bench",
		"ADDR="+s.addr, "DO_NOT_TRACK=1", "NODE_ENV=production")
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.pid = cmd.Process.Pid
	running.Store(s)
	go func() { _ = cmd.Wait(); close(s.exited) }()

	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline) && !s.gone(); time.Sleep(20 * time.Millisecond) {
		if c, err := net.DialTimeout("tcp", s.addr, time.Second); err == nil {
			c.Close()
			return s, nil
		}
	}
	s.stop()
	return nil, errors.New("the server never listened on $ADDR")
}

func (s *server) gone() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// signal reaches the server's whole group, which may have gone already.
func (s *server) signal(sig syscall.Signal) { _ = syscall.Kill(-s.pid, sig) }

// describe returns what a Go server says of its goroutines and heap.
func (s *server) describe() string {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 10 * time.Second}
	resp, err := client.Get("http://" + s.addr + "/runtime")
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(resp.Body, 100))
	return string(said)
}

func (s *server) stop() {
	s.signal(syscall.SIGTERM)
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if s.usage().rss == 0 {
			running.Store(nil)
			return
		}
	}
	s.signal(syscall.SIGKILL)
	running.Store(nil)
}

type usage struct {
	user, sys time.Duration
	rss       int64
}

func (s *server) usage() (u usage) {
	const tick = 10 * time.Millisecond // USER_HZ is 100 on Linux
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil {
			continue
		}
		if group, err := syscall.Getpgid(pid); err != nil || group != s.pid {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + e.Name() + "/stat")
		f := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(f) < 22 {
			continue
		}
		field := func(n int) int64 { v, _ := strconv.ParseInt(f[n-3], 10, 64); return v } // numbered as in proc(5)
		u.user += time.Duration(field(14)) * tick
		u.sys += time.Duration(field(15)) * tick
		u.rss += field(24) * int64(os.Getpagesize())
	}
	return u
}
