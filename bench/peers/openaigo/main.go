// The official openai-go SDK with a hand-written tool loop, using its accumulator as its README does.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"net/http"

	"github.com/pageact/pageact/bench/internal/demo"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

type message = openai.ChatCompletionMessageParamUnion

func main() {
	client := openai.NewClient(option.WithBaseURL(demo.Env("OPENAI_BASE_URL")), option.WithAPIKey(demo.Env("OPENAI_API_KEY")), option.WithHTTPClient(demo.Client()))
	base := openai.ChatCompletionNewParams{
		Model:         demo.Env("OPENAI_MODEL"),
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	for _, t := range demo.Tools {
		var schema openai.FunctionParameters
		if err := json.Unmarshal([]byte(t.Schema), &schema); err != nil {
			log.Fatal(err)
		}
		base.Tools = append(base.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: t.Name, Description: openai.String(t.Description), Parameters: schema}))
	}

	step := func(r *http.Request, history []message, ui *demo.UI) (*openai.ChatCompletionMessage, error) {
		params := base
		params.Messages = history
		stream := client.Chat.Completions.NewStreaming(r.Context(), params)
		defer stream.Close()
		var acc openai.ChatCompletionAccumulator
		var inText bool
		var callID string
		for stream.Next() {
			chunk := stream.Current()
			acc.AddChunk(chunk)
			if len(chunk.Choices) == 0 {
				continue
			}
			delta := &chunk.Choices[0].Delta
			if delta.Content != "" {
				if !inText {
					inText = true
					_ = ui.Queue(demo.Part{Type: "text-start", ID: "0"})
				}
				_ = ui.Send(demo.Part{Type: "text-delta", ID: "0", Delta: delta.Content})
			}
			for _, c := range delta.ToolCalls {
				if c.ID != "" {
					callID = c.ID
					_ = ui.Send(demo.Part{Type: "tool-input-start", ToolCallID: c.ID, ToolName: c.Function.Name})
				}
				if c.Function.Arguments != "" {
					_ = ui.Send(demo.Part{Type: "tool-input-delta", ToolCallID: callID, InputTextDelta: c.Function.Arguments})
				}
			}
		}
		if err := stream.Err(); err != nil {
			return nil, err
		}
		if inText {
			_ = ui.Queue(demo.Part{Type: "text-end", ID: "0"})
		}
		if len(acc.Choices) == 0 {
			return nil, errors.New("empty reply")
		}
		return &acc.Choices[0].Message, nil
	}

	demo.Serve(demo.Handle(func(r *http.Request, p *demo.Person[message], text string, ui *demo.UI) error {
		if p.History == nil {
			p.History = []message{openai.SystemMessage(demo.System)}
		}
		p.History = append(p.History, openai.UserMessage(text))
		for range demo.MaxSteps {
			_ = ui.Queue(demo.Part{Type: "start-step"})
			reply, err := step(r, p.History, ui)
			if err != nil {
				return err
			}
			p.History = append(p.History, reply.ToParam())
			for _, c := range reply.ToolCalls {
				args := []byte(c.Function.Arguments)
				_ = ui.Queue(demo.Part{Type: "tool-input-available", ToolCallID: c.ID, ToolName: c.Function.Name, Input: args})
				out, err := p.Tasks.Call(c.Function.Name, args)
				if err != nil {
					out = err.Error()
					_ = ui.Send(demo.Part{Type: "tool-output-error", ToolCallID: c.ID, ErrorText: out})
				} else {
					_ = ui.Send(demo.Part{Type: "tool-output-available", ToolCallID: c.ID, Output: []byte(out)})
				}
				p.History = append(p.History, openai.ToolMessage(out, c.ID))
			}
			_ = ui.Queue(demo.Part{Type: "finish-step"})
			if len(reply.ToolCalls) == 0 {
				break
			}
		}
		return nil
	}))
}
