package mcp_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/mcp"
)

func ExampleHandler() {
	whoAmI := &action.Action[action.None, string]{
		Name: "who_am_i", Description: "Name the caller.", Effect: action.Read, Allow: action.Anyone,
		Run: action.NoInput(func(ctx context.Context) (string, error) { return action.CallerOf(ctx).User, nil }),
	}
	set, err := action.NewSet(action.Config{Actions: action.List(whoAmI)}) // or an assistant's Actions()
	if err != nil {
		log.Fatal(err)
	}
	users := map[string]string{"Bearer k7Jq": "editor"}
	server := httptest.NewServer(mcp.Handler(set, mcp.Config{
		Identify: func(r *http.Request) (action.Caller, error) {
			return action.Token(users[r.Header.Get("Authorization")]), nil
		},
	}))
	defer server.Close()

	// Any MCP client can call it. This is the official one.
	ctx := context.Background()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil).Connect(ctx,
		&sdk.StreamableClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: bearer("k7Jq")}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "who_am_i"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Content[0].(*sdk.TextContent).Text)
	// Output: {"status":"done","ran":"yes","output":"editor"}
}

// bearer sends a token with each request.
type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}
