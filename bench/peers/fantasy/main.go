// charm.land/fantasy: one shared agent, its stream callbacks mapped to UI message stream parts.
package main

import (
	"context"
	"log"
	"net/http"

	"github.com/pageact/pageact/bench/internal/demo"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/openaicompat"
)

type tasksKey struct{}

type (
	noArgs   struct{}
	textArgs struct {
		Text string `json:"text" description:"1 to 80 characters"`
	}
	idArgs struct {
		ID int `json:"id"`
	}
	renameArgs struct {
		ID   int    `json:"id"`
		Text string `json:"text" description:"1 to 80 characters"`
	}
)

func tool[A any](i int, unpack func(A) (int, string)) fantasy.AgentTool {
	t := demo.Tools[i]
	return fantasy.NewAgentTool(t.Name, t.Description, func(ctx context.Context, args A, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		id, text := unpack(args)
		out, err := ctx.Value(tasksKey{}).(*demo.Tasks).Do(t.Name, id, text)
		if err != nil {
			return fantasy.NewTextErrorResponse(err.Error()), nil
		}
		return fantasy.NewTextResponse(out), nil
	})
}

func main() {
	provider, err := openaicompat.New(openaicompat.WithBaseURL(demo.Env("OPENAI_BASE_URL")), openaicompat.WithAPIKey(demo.Env("OPENAI_API_KEY")), openaicompat.WithHTTPClient(demo.Client()))
	if err != nil {
		log.Fatal(err)
	}
	model, err := provider.LanguageModel(context.Background(), demo.Env("OPENAI_MODEL"))
	if err != nil {
		log.Fatal(err)
	}
	byID := func(a idArgs) (int, string) { return a.ID, "" }
	agent := fantasy.NewAgent(model, fantasy.WithSystemPrompt(demo.System), fantasy.WithStopConditions(fantasy.StepCountIs(demo.MaxSteps)), fantasy.WithTools(
		tool(0, func(noArgs) (int, string) { return 0, "" }),
		tool(1, func(a textArgs) (int, string) { return 0, a.Text }),
		tool(2, byID),
		tool(3, func(a renameArgs) (int, string) { return a.ID, a.Text }),
		tool(4, byID),
	))

	demo.Serve(demo.Handle(func(r *http.Request, p *demo.Person[fantasy.Message], text string, ui *demo.UI) error {
		result, err := agent.Stream(context.WithValue(r.Context(), tasksKey{}, &p.Tasks), fantasy.AgentStreamCall{
			Prompt:       text,
			Messages:     p.History,
			OnStepStart:  func(int) error { return ui.Queue(demo.Part{Type: "start-step"}) },
			OnStepFinish: func(fantasy.StepResult) error { return ui.Queue(demo.Part{Type: "finish-step"}) },
			OnTextStart:  func(id string) error { return ui.Queue(demo.Part{Type: "text-start", ID: id}) },
			OnTextDelta:  func(id, text string) error { return ui.Send(demo.Part{Type: "text-delta", ID: id, Delta: text}) },
			OnTextEnd:    func(id string) error { return ui.Queue(demo.Part{Type: "text-end", ID: id}) },
			OnToolInputStart: func(id, name string) error {
				return ui.Send(demo.Part{Type: "tool-input-start", ToolCallID: id, ToolName: name})
			},
			OnToolInputDelta: func(id, delta string) error {
				if delta == "" {
					return nil
				}
				return ui.Send(demo.Part{Type: "tool-input-delta", ToolCallID: id, InputTextDelta: delta})
			},
			OnToolCall: func(c fantasy.ToolCallContent) error {
				return ui.Queue(demo.Part{Type: "tool-input-available", ToolCallID: c.ToolCallID, ToolName: c.ToolName, Input: []byte(c.Input)})
			},
			OnToolResult: func(res fantasy.ToolResultContent) error {
				if out, ok := res.Result.(fantasy.ToolResultOutputContentText); ok {
					return ui.Send(demo.Part{Type: "tool-output-available", ToolCallID: res.ToolCallID, Output: []byte(out.Text)})
				}
				return ui.Send(demo.Part{Type: "tool-output-error", ToolCallID: res.ToolCallID, ErrorText: "the tool failed"})
			},
		})
		if err != nil {
			return err
		}
		p.History = append(p.History, fantasy.NewUserMessage(text))
		for _, step := range result.Steps {
			p.History = append(p.History, step.Messages...)
		}
		return nil
	}))
}
