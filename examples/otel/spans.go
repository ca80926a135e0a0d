package main

import (
	"context"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/conversation"
)

// operations are the names in OpenTelemetry's conventions for generative AI.
var operations = map[conversation.SpanKind]string{
	conversation.TurnSpan: "invoke_agent",
	conversation.StepSpan: "chat",
	conversation.CallSpan: "execute_tool",
}

// spans returns a Config.Trace that records with tracer.
func spans(tracer trace.Tracer) func(context.Context, assistant.Span) (context.Context, func(assistant.Span)) {
	return func(ctx context.Context, started assistant.Span) (context.Context, func(assistant.Span)) {
		operation := operations[started.Kind]
		ctx, span := tracer.Start(ctx, operation, trace.WithAttributes(
			attribute.String("gen_ai.operation.name", operation),
			attribute.String("gen_ai.conversation.id", started.Thread),
		))
		return ctx, func(ended assistant.Span) {
			defer span.End()
			if ended.Kind != conversation.TurnSpan && ended.Name != "" {
				span.SetName(operation + " " + ended.Name)
			}
			span.SetAttributes(attributes(ended)...)
			// A provider's error can quote the conversation, so its text stays out of the trace.
			if ended.Err != nil {
				span.SetAttributes(attribute.String("error.type", fmt.Sprintf("%T", ended.Err)))
			}
			if ended.Err != nil || ended.Status == action.Failed {
				span.SetStatus(codes.Error, "")
			}
		}
	}
}

func attributes(s assistant.Span) []attribute.KeyValue {
	switch s.Kind {
	case conversation.CallSpan:
		return []attribute.KeyValue{attribute.String("gen_ai.tool.name", s.Name), attribute.String("pageact.status", string(s.Status))}
	case conversation.StepSpan:
		return []attribute.KeyValue{
			attribute.String("gen_ai.request.model", s.Name),
			attribute.Int("gen_ai.usage.input_tokens", s.Usage.Input),
			attribute.Int("gen_ai.usage.output_tokens", s.Usage.Output),
		}
	}
	return []attribute.KeyValue{attribute.String("pageact.outcome", string(s.Outcome))}
}
