package approval_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/approval"
)

func ExampleGate() {
	set, err := action.NewSet(action.Config{Actions: action.List(&action.Action[action.None, int]{
		Name: "empty_bin", Description: "Empty the bin for good.", Effect: action.Destructive, Allow: action.Anyone,
		Run: action.NoInput(func(context.Context) (int, error) { return 12, nil }),
	})})
	if err != nil {
		log.Fatal(err)
	}
	gate := &approval.Gate{Actions: set, Store: approval.InMemory()}
	ctx := action.WithCaller(context.Background(), action.Session("user-1"))

	held, err := gate.Submit(ctx, action.Request{Name: "empty_bin", Surface: action.Form}, "")
	if err != nil {
		log.Fatal(err)
	}
	result, err := gate.Answer(ctx, held.ID, approval.Answer{Approved: true})
	fmt.Println(result.JSON(), err)
	_, err = gate.Answer(ctx, held.ID, approval.Answer{Approved: true})
	fmt.Println(err)
	// Output:
	// {"status":"done","ran":"yes","output":12} <nil>
	// approval: the call is not waiting
}
