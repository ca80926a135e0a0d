// cloudwego/eino: the ADK ChatModelAgent and Runner that its README starts with, streaming.
package main

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"

	"github.com/pageact/pageact/bench/internal/demo"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
)

type tasksKey struct{}

type (
	noArgs   struct{}
	textArgs struct {
		Text string `json:"text" jsonschema:"minLength=1,maxLength=80"`
	}
	idArgs struct {
		ID int `json:"id"`
	}
	renameArgs struct {
		ID   int    `json:"id"`
		Text string `json:"text" jsonschema:"minLength=1,maxLength=80"`
	}
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func newTool[A any](i int, unpack func(A) (int, string)) tool.BaseTool {
	t := demo.Tools[i]
	return must(utils.InferTool(t.Name, t.Description, func(ctx context.Context, args A) (string, error) {
		id, text := unpack(args)
		return ctx.Value(tasksKey{}).(*demo.Tasks).Do(t.Name, id, text)
	}))
}

func main() {
	ctx := context.Background()
	model := must(openai.NewChatModel(ctx, &openai.ChatModelConfig{
		BaseURL: demo.Env("OPENAI_BASE_URL"), APIKey: demo.Env("OPENAI_API_KEY"), Model: demo.Env("OPENAI_MODEL"), HTTPClient: demo.Client(),
	}))
	byID := func(a idArgs) (int, string) { return a.ID, "" }
	agent := must(adk.NewChatModelAgent(ctx, &adk.ChatModelAgentConfig{
		Name: "assistant", Description: "To-do assistant", Instruction: demo.System, Model: model, MaxIterations: demo.MaxSteps,
		ToolsConfig: adk.ToolsConfig{ToolsNodeConfig: compose.ToolsNodeConfig{Tools: []tool.BaseTool{
			newTool(0, func(noArgs) (int, string) { return 0, "" }),
			newTool(1, func(a textArgs) (int, string) { return 0, a.Text }),
			newTool(2, byID),
			newTool(3, func(a renameArgs) (int, string) { return a.ID, a.Text }),
			newTool(4, byID),
		}}},
	}))
	runner := adk.NewRunner(ctx, adk.RunnerConfig{Agent: agent, EnableStreaming: true})

	demo.Serve(demo.Handle(func(r *http.Request, p *demo.Person[*schema.Message], text string, ui *demo.UI) error {
		p.History = append(p.History, schema.UserMessage(text))
		events := runner.Run(context.WithValue(r.Context(), tasksKey{}, &p.Tasks), p.History)
		for {
			event, ok := events.Next()
			if !ok {
				return nil
			}
			if event.Err != nil {
				return event.Err
			}
			if event.Output == nil || event.Output.MessageOutput == nil {
				continue
			}
			var msg *schema.Message
			var err error
			if out := event.Output.MessageOutput; out.Role == schema.Tool {
				if msg, err = out.GetMessage(); err == nil {
					_ = ui.Send(demo.Part{Type: "tool-output-available", ToolCallID: msg.ToolCallID, Output: []byte(msg.Content)})
				}
			} else {
				msg, err = relay(out.MessageStream, ui)
			}
			if err != nil {
				return err
			}
			p.History = append(p.History, msg)
		}
	}))
}

// relay streams one model reply to the browser and returns it whole.
func relay(stream *schema.StreamReader[*schema.Message], ui *demo.UI) (*schema.Message, error) {
	defer stream.Close()
	_ = ui.Queue(demo.Part{Type: "start-step"})
	var chunks []*schema.Message
	var inText bool
	var callID string
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk)
		if chunk.Content != "" {
			if !inText {
				inText = true
				_ = ui.Queue(demo.Part{Type: "text-start", ID: "0"})
			}
			_ = ui.Send(demo.Part{Type: "text-delta", ID: "0", Delta: chunk.Content})
		}
		for _, c := range chunk.ToolCalls {
			if c.ID != "" {
				callID = c.ID
				_ = ui.Send(demo.Part{Type: "tool-input-start", ToolCallID: c.ID, ToolName: c.Function.Name})
			}
			if c.Function.Arguments != "" {
				_ = ui.Send(demo.Part{Type: "tool-input-delta", ToolCallID: callID, InputTextDelta: c.Function.Arguments})
			}
		}
	}
	if inText {
		_ = ui.Queue(demo.Part{Type: "text-end", ID: "0"})
	}
	msg, err := schema.ConcatMessages(chunks)
	if err != nil {
		return nil, err
	}
	for _, c := range msg.ToolCalls {
		_ = ui.Queue(demo.Part{Type: "tool-input-available", ToolCallID: c.ID, ToolName: c.Function.Name, Input: []byte(c.Function.Arguments)})
	}
	_ = ui.Queue(demo.Part{Type: "finish-step"})
	return msg, nil
}
