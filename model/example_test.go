package model_test

import (
	"context"
	"fmt"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/model"
)

// parrot is a whole Model: it says the newest message back.
type parrot struct{}

func (parrot) Step(_ context.Context, req *model.Request, text func([]byte)) (model.Reply, error) {
	text([]byte(req.Messages[len(req.Messages)-1].Text))
	return model.Reply{Model: "parrot"}, nil
}

func ExampleModel() {
	var m model.Model = parrot{}
	req := &model.Request{Messages: []*conversation.Message{{Role: conversation.User, Text: "Hello"}}}
	reply, err := m.Step(context.Background(), req, func(delta []byte) { fmt.Printf("%s\n", delta) })
	fmt.Println(reply.Model, err)
	// Output:
	// Hello
	// parrot <nil>
}
