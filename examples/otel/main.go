// Otel runs one turn with a scripted model, and prints its OpenTelemetry spans.
// To trace your own assistant, copy spans.go.
package main

import (
	"context"
	"log"
	"net/http"

	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/assistant/assistanttest"
	"github.com/pageact/pageact/model"
)

type newNote struct {
	Text string `json:"text"`
}

func main() {
	exporter, err := stdouttrace.New(stdouttrace.WithPrettyPrint())
	if err != nil {
		log.Fatal(err)
	}
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter)).Tracer("notes")
	m := assistanttest.Script(assistanttest.Call("add_note", newNote{"Buy milk"}), assistanttest.Say("Noted."))
	if err := takeNote(context.Background(), tracer, m); err != nil {
		log.Fatal(err)
	}
}

// takeNote runs a turn inside a span of the app's own, as a traced request would.
func takeNote(ctx context.Context, tracer trace.Tracer, m model.Model) error {
	add := &action.Action[newNote, action.None]{
		Name: "add_note", Description: "Add a note.", Effect: action.Write, Allow: action.Anyone,
		Run: action.NoOutput(func(ctx context.Context, _ newNote) error {
			_, span := tracer.Start(ctx, "INSERT notes") // as a traced database driver would
			span.End()
			return nil
		}),
	}
	caller := action.Session("demo")
	a, err := assistant.New(assistant.Config{
		Model: m, Actions: action.List(add), Store: assistant.InMemory(),
		Identify: func(*http.Request) (action.Caller, error) { return caller, nil },
		Trace:    spans(tracer),
	})
	if err != nil {
		return err
	}
	ctx, span := tracer.Start(action.WithCaller(ctx, caller), "request")
	defer span.End()
	_, err = a.Send(ctx, assistant.Message{Text: "Note: buy milk"})
	return err
}
