// Package assistanttest tests an app's assistant with no provider and no
// browser.
//
// [Script] is a model that does what the test says, and a [Chat] is a person
// at the stock chat client:
//
//	m := assistanttest.Script(assistanttest.Call("delete_task", `{"id":4}`), assistanttest.Say("Deleted."))
//	chat := assistanttest.NewChat(t, newAssistant(m))
//	card := chat.Send("Delete task 4").Cards[0] // nothing is deleted yet
//	row := chat.Confirm().Rows[0]               // now it is
//
// [Evaluate] measures how often a real model makes the right calls, [Snapshot]
// keeps a record of what is exposed, and [CheckStore] tests a store of your own.
package assistanttest
