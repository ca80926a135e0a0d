// Package demo is what the Go servers share, so that they differ only in the library measured:
// the task list, the per-person store, the HTTP plumbing and a minimal UI message stream writer.
package demo

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"unicode/utf8"
)

// What every server tells its model, and how many requests a turn may make.
const (
	System   = "You are the assistant in a to-do app. Use the tools to read and change the person's tasks. Be brief."
	MaxSteps = 8
)

// Tools describes the five tools, for peers that take a schema as JSON.
var Tools = []struct{ Name, Description, Schema string }{
	{"list_tasks", "List the person's tasks.", `{"type":"object","properties":{},"additionalProperties":false}`},
	{"add_task", "Add a task.", `{"type":"object","properties":{"text":{"type":"string","minLength":1,"maxLength":80}},"required":["text"],"additionalProperties":false}`},
	{"complete_task", "Mark a task as done.", `{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"],"additionalProperties":false}`},
	{"rename_task", "Change a task's text.", `{"type":"object","properties":{"id":{"type":"integer"},"text":{"type":"string","minLength":1,"maxLength":80}},"required":["id","text"],"additionalProperties":false}`},
	{"delete_task", "Delete a task.", `{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"],"additionalProperties":false}`},
}

// A Task is one line of a list.
type Task struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
	Done bool   `json:"done"`
}

// Tasks is one person's list.
type Tasks struct {
	mu    sync.Mutex
	items []Task
	last  int
}

// Run runs a tool and returns its result.
func (t *Tasks) Run(tool string, id int, text string) (any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := utf8.RuneCountInString(text); (tool == "add_task" || tool == "rename_task") && (n < 1 || n > 80) {
		return nil, errors.New("text must be 1 to 80 characters")
	}
	var out any
	switch i := slices.IndexFunc(t.items, func(x Task) bool { return x.ID == id }); {
	case tool == "list_tasks":
		out = append([]Task{}, t.items...)
	case tool == "add_task":
		t.last++
		t.items = append(t.items, Task{ID: t.last, Text: text})
		out = t.items[len(t.items)-1]
	case i < 0:
		return nil, errors.New("no such task")
	case tool == "complete_task":
		t.items[i].Done = true
		out = t.items[i]
	case tool == "rename_task":
		t.items[i].Text = text
		out = t.items[i]
	case tool == "delete_task":
		out = t.items[i]
		t.items = slices.Delete(t.items, i, i+1)
	default:
		return nil, errors.New("no such tool")
	}
	return out, nil
}

// Do is Run with the result as JSON.
func (t *Tasks) Do(tool string, id int, text string) (string, error) {
	out, err := t.Run(tool, id, text)
	if err != nil {
		return "", err
	}
	b, err := json.Marshal(out)
	return string(b), err
}

// Call is Do with the arguments still in JSON.
func (t *Tasks) Call(tool string, args []byte) (string, error) {
	var a Task
	if err := json.Unmarshal(args, &a); err != nil {
		return "", err
	}
	return t.Do(tool, a.ID, a.Text)
}
