package action_test

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pageact/pageact/action"
)

func Example() {
	type NewTask struct {
		Text string `json:"text" maxLength:"80"`
	}
	var tasks []string
	add := &action.Action[NewTask, action.None]{
		Name:        "add_task",
		Description: "Add one task to the person's list.",
		Effect:      action.Write,
		Allow:       action.Anyone,
		Available: func(context.Context) error {
			if len(tasks) == 1 {
				return action.Refuse("The list is full.")
			}
			return nil
		},
		Run: action.NoOutput(func(_ context.Context, in NewTask) error {
			tasks = append(tasks, in.Text)
			return nil
		}),
		Expect: action.Expect("The task is in the list", func(_ context.Context, in NewTask, _ action.None) (bool, error) {
			return slices.Contains(tasks, in.Text), nil
		}),
	}
	set, err := action.NewSet(action.Config{Actions: action.List(add)})
	if err != nil {
		panic(err)
	}

	ctx := action.WithCaller(context.Background(), action.Session("user-1"))
	_, err = add.Call(ctx, set, NewTask{"Buy milk"})
	fmt.Println(tasks, err)
	_, err = add.Call(ctx, set, NewTask{"Buy bread"})
	if refused, ok := errors.AsType[*action.Error](err); ok {
		fmt.Println(refused.JSON())
	}
	// Output:
	// [Buy milk] <nil>
	// {"status":"refused","ran":"no","code":"ACTION_UNAVAILABLE","message":"The list is full."}
}
