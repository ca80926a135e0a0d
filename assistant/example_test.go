package assistant_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/assistant/assistanttest"
)

func Example() {
	emptyBin := &action.Action[action.None, int]{
		Name: "empty_bin", Description: "Empty the bin for good.", Effect: action.Destructive, Allow: action.Anyone,
		Run: action.NoInput(func(context.Context) (int, error) { return 12, nil }),
	}
	a, err := assistant.New(assistant.Config{
		Model:    assistanttest.Script(assistanttest.Call("empty_bin", nil)), // in an app: openai.Responses(…)
		Actions:  action.List(emptyBin),
		Store:    assistant.InMemory(), // in an app: sqlstore.Open(…)
		Identify: func(*http.Request) (action.Caller, error) { return action.Session("user-1"), nil },
	})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/assistant", a)
	mux.Handle("/assistant/", a)

	// A job can start a turn too. Its card waits in the person's panel.
	job := action.WithCaller(context.Background(), action.Token("user-1"))
	summary, err := a.Send(job, assistant.Message{Text: "Empty my bin."})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Outcome, "on:", summary.Waiting[0].Card.Title)
	// Output: paused on: This can't be undone. Do it?
}
