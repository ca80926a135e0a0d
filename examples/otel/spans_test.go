package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/pageact/pageact/assistant/assistanttest"
	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/model"
)

func record(t *testing.T, steps ...assistanttest.Step) tracetest.SpanStubs {
	recorder := tracetest.NewSpanRecorder()
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)).Tracer("test")
	require.NoError(t, takeNote(t.Context(), tracer, assistanttest.Script(steps...)))
	require.Len(t, recorder.Ended(), len(recorder.Started()), "every span ends")
	return tracetest.SpanStubsFromReadOnlySpans(recorder.Ended())
}

func tree(spans tracetest.SpanStubs, parent trace.SpanID, indent string) (lines string) {
	for _, span := range spans {
		if span.Parent.SpanID() == parent {
			lines += "\n" + indent + span.Name + tree(spans, span.SpanContext.SpanID(), indent+"  ")
		}
	}
	return lines
}

// billed is step as a provider would answer it, with a traced HTTP client.
func billed(step assistanttest.Step) assistanttest.Step {
	return func(ctx context.Context, req *model.Request, text func([]byte)) (model.Reply, error) {
		_, span := trace.SpanFromContext(ctx).TracerProvider().Tracer("test").Start(ctx, "POST")
		defer span.End()
		reply, err := step(ctx, req, text)
		reply.Model, reply.Usage = "small", conversation.Usage{Input: 120, Output: 7}
		return reply, err
	}
}

func TestSpansNest(t *testing.T) {
	spans := record(t, billed(assistanttest.Call("add_note", newNote{"Buy milk"})), billed(assistanttest.Say("Noted.")))
	require.Equal(t, `
request
  invoke_agent
    chat small
      POST
    execute_tool add_note
      INSERT notes
    chat small
      POST`, tree(spans, trace.SpanID{}, ""))

	var all []attribute.KeyValue
	for _, span := range spans {
		assert.Equal(t, codes.Unset, span.Status.Code, span.Name)
		all = append(all, span.Attributes...)
	}
	assert.Subset(t, all, []attribute.KeyValue{
		attribute.Int("gen_ai.usage.input_tokens", 120), attribute.String("pageact.status", "done"), attribute.String("pageact.outcome", "completed"),
	})
	assert.NotContains(t, strings.ToLower(fmt.Sprint(spans)), "milk")
}

func TestFailureMarksItsStepAndTurn(t *testing.T) {
	spans := record(t, assistanttest.Fail(errors.New("cannot read: buy milk")))
	require.Len(t, spans, 3)
	assert.Equal(t, []codes.Code{codes.Error, codes.Error, codes.Unset}, []codes.Code{spans[0].Status.Code, spans[1].Status.Code, spans[2].Status.Code})
	assert.NotContains(t, fmt.Sprint(spans), "milk")
}
