package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/examples/internal/standin"
)

// Nothing in this file is needed with a real model.

const (
	aTask   = `(?:task|to-?do|item|reminder)`
	theList = `(?:(?:my|the) )?(?:(?:task|to[- ]?do) list|list|tasks|to[- ]?dos)`
	isDone  = `(?:done|completed?|finished)`
)

var standIn = standin.Model{
	Help: "I am a rule-based stand-in, not a language model, so I know only a few requests:\n\n" +
		"- What is on my list?\n- Add “Buy milk”\n- Mark the milk as done\n- Rename it to “Buy oat milk”\n- Delete the milk",
	Rules: []standin.Rule{
		standin.On(`(?:add|create|new)(?: an?)?(?: new)?(?: `+aTask+`| to `+theList+`)?`, say("What should the task say? For example: Add “Buy milk”.")),
		standin.On(`(?:add|put) (?:to|on) `+theList+`:? (.+)`, addTasks),
		standin.On(`(?:add|create|make) (?:an? (?:new )?`+aTask+`|(?:the |this |new )?task)(?: to `+theList+`)?(?::| called| named| saying| to| for)? (.+?)(?: (?:to|on) `+theList+`)?`, addTasks),
		standin.On(`(?:(?:add |new )?`+aTask+`:|add:?|create|remind me to|new `+aTask+`) (.+?)(?: (?:to|on|in) `+theList+`| as a(?: new)? `+aTask+`)?`, addTasks),
		standin.On(`put (.+) (?:on|in) `+theList, addTasks),
		standin.On(`(?:delete|remove|erase|drop|get rid of) (.+?)(?: (?:from|off) `+theList+`)?`, deleteTasks),
		standin.On(`(?:mark|set) (.+?)(?: as| to)? `+isDone, completeTasks),
		standin.On(`(?:rename|change|edit|reword)(?: the (?:text|name) of)? (.+ (?:to|as|into) .+)`, renameTask),
		standin.On(`(?:tick|check|cross) (.+) off(?: `+theList+`)?`, completeTasks),
		standin.On(`(?:complete|finish|(?:tick|check|cross) off|tick|mark (?:as )?done:?|done:|(?:i(?:['’]ve| have|['’]m| am)? )?(?:finished|completed|done with)) (.+)`, completeTasks),
		standin.On(`(?:(?:list|show|view|display|read|check|tell|what|which|how many)\b.*\b|my )?(?:list|tasks|to[- ]?dos?|left|everything)\b(?: (?:do i have|are (?:there|left|open)|today|now|again))*`, listTasks),
		standin.On(`(.+) is `+isDone, completeTasks),
	},
}

func say(words string) func(*standin.Turn, []string) string {
	return func(*standin.Turn, []string) string { return words }
}

func listTasks(t *standin.Turn, _ []string) string {
	var list []Task
	if !t.Call("list_tasks", action.None{}, &list) {
		return ""
	} else if len(list) == 0 {
		return "Your list is empty."
	}
	return "Here is your list:\n" + bullets(list)
}

func bullets(list []Task) (lines string) {
	for _, task := range list {
		lines += fmt.Sprintf("\n- %s (#%d)", standin.Quote(task.Text), task.ID)
		if task.Done {
			lines += ", done"
		}
	}
	return lines
}

func addTasks(t *standin.Turn, groups []string) (said string) {
	texts, _ := standin.Items(groups[0])
	for _, text := range texts {
		var task Task
		if !t.Call("add_task", NewTask{text}, &task) {
			break
		}
		said += "Added " + standin.Quote(task.Text) + ". "
	}
	return said
}

var (
	completeTasks = withEach("complete_task", "Marked %s as done. ")
	deleteTasks   = withEach("delete_task", "Deleted %s. ")
)

func withEach(name, report string) func(*standin.Turn, []string) string {
	return func(t *standin.Turn, groups []string) (said string) {
		names, quoted := standin.Items(groups[0])
		for _, words := range names {
			task, doubt := find(t, words, quoted)
			if doubt != "" || !t.Call(name, TaskID{task.ID}, nil) {
				return said + doubt
			}
			said += fmt.Sprintf(report, standin.Quote(task.Text))
		}
		return said
	}
}

var renameTo = regexp.MustCompile(`(?i) (?:to|as|into) `)

// renameTask tries each "to", since the old text and the new may have their own.
func renameTask(t *standin.Turn, groups []string) string {
	var task Task
	var text, doubt string
	for _, at := range renameTo.FindAllStringIndex(groups[0], -1) {
		old := groups[0][:at[0]]
		bare := standin.Unquote(old)
		found, unsure := find(t, bare, bare != old)
		if doubt = cmp.Or(doubt, unsure); unsure == "" {
			task, text = found, standin.Unquote(groups[0][at[1]:])
			if bare != old || strings.EqualFold(old, task.Text) {
				break
			}
		}
	}
	if task.ID == 0 {
		return doubt
	}
	var renamed Task
	if !t.Call("rename_task", NewText{TaskID{task.ID}, text}, &renamed) {
		return ""
	}
	return "Renamed " + standin.Quote(task.Text) + " to " + standin.Quote(renamed.Text) + "."
}

var (
	byID      = regexp.MustCompile(`(?i)^(?:the )?(?:` + aTask + ` ?)?(?:with )?(?:id|number|no\.)? ?#?(\d+)$`)
	byPronoun = regexp.MustCompile(`(?i)^(?:it|(?:that|this)(?: one| ` + aTask + `)?)(?: again| too| now)?$`)
	byText    = regexp.MustCompile(`(?i)^(?:(?:the|my) )?(?:(?:` + aTask + `|one):? (?:(?:called|named|about|to) )?)?(.+?)(?: ` + aTask + `| one)?$`)
)

// find returns the one task that words name, or else what to say. It never guesses.
func find(t *standin.Turn, words string, quoted bool) (task Task, doubt string) {
	records, shown := t.Records("tasks")
	if !shown {
		return task, "I cannot see your list right now."
	}
	var id int64
	if match := byID.FindStringSubmatch(words); match != nil && !quoted {
		id, _ = strconv.ParseInt(match[1], 10, 64) // too large a number names no task
	} else if byPronoun.MatchString(words) && !quoted {
		if id = lastMentioned(t); id == 0 {
			return task, "Which task do you mean? Give its text or its number."
		}
	}

	var list, found []Task
	for _, record := range records {
		task := Task{Text: fmt.Sprint(record.Fields["text"]), Done: record.Fields["done"] == true}
		task.ID, _ = strconv.ParseInt(record.ID, 10, 64) // Records wrote it
		if list = append(list, task); task.ID == id {
			return task, ""
		}
	}
	if match := byText.FindStringSubmatch(words); id == 0 && match != nil {
		text := func(task Task) string { return task.Text }
		if found = standin.Matching(list, text, words); len(found) != 1 && !quoted {
			found = standin.Matching(list, text, match[1])
		}
	}
	switch {
	case len(found) == 1:
		return found[0], ""
	case len(found) > 1:
		return task, "More than one task matches, so I changed none. Ask again with its number:\n" + bullets(found)
	case id != 0:
		return task, fmt.Sprintf("There is no task #%d in your list.", id)
	}
	return task, "No task matches " + standin.Quote(words) + "."
}

func lastMentioned(t *standin.Turn) int64 {
	for _, call := range t.Earlier() {
		if call.Name != "list_tasks" {
			return cmp.Or(gjson.Get(call.Arguments, "id").Int(), gjson.GetBytes(call.Result.Output, "id").Int())
		}
	}
	return 0
}
