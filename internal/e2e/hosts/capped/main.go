// Capped is an app with the default limits, for a test to run under a cap on
// memory and time. Its argument is a provider's base URL, and it prints its own.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/assistant"
	"github.com/pageact/pageact/internal/e2e/chatclient"
	"github.com/pageact/pageact/model/openai"
)

type input struct {
	N int `json:"n"`
}

func main() {
	letters := func(_ context.Context, in input) (string, error) { return strings.Repeat("x", in.N), nil }
	a, err := assistant.New(assistant.Config{
		Model: openai.Chat(openai.Config{BaseURL: os.Args[1], Model: "test-model"}),
		Store: assistant.InMemory(), Identify: chatclient.Identify,
		Actions: action.List(
			&action.Action[input, string]{Name: "read", Description: "Give n letters.", Effect: action.Read, Allow: action.Anyone, Run: letters},
			&action.Action[input, string]{
				Name: "send", Description: "Send n letters.", Effect: action.External, Run: letters,
				Authorize: func(context.Context, input) error { return nil },
				Confirm:   func(context.Context, input) (action.Card, error) { return action.Card{}, nil },
			},
		),
	})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/assistant\n", listener.Addr())
	log.Fatal(http.Serve(listener, a))
}
