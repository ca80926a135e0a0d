// Package demo is the plumbing that the examples share, and that a real app
// already has: a model chosen by the environment, a database and a server.
package demo

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/pageact/pageact/assistant"
)

// patience is how long running turns get to finish, and then open requests.
const patience = 10 * time.Second

// Serve serves h at $ADDR until ctx is done or the process is told to end.
// Then it lets the assistants' running turns finish.
func Serve(ctx context.Context, h http.Handler, assistants ...*assistant.Assistant) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8080"))
	if err != nil {
		return err
	}
	slog.Info("Serving http://" + listener.Addr().String())

	server := &http.Server{Handler: h, ReadHeaderTimeout: patience}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	stop() // a second signal ends the process at once
	slog.Info("Shutting down")
	// The assistants go first, since the server would wait on their streams.
	for _, a := range assistants {
		err = errors.Join(err, shutDown(a.Shutdown))
	}
	return errors.Join(err, shutDown(server.Shutdown))
}

func shutDown(shutdown func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	err := shutdown(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		slog.Warn("Interrupted what was still running")
		return nil
	}
	return err
}
