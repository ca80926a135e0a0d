// Package page renders an action's HTML form, and takes its posts through the
// same pipeline as the assistant's calls. It needs no JavaScript.
//
// A form posts to the page that it is on, so there is no route to add:
//
//	r.Use(a.Middleware, page.Middleware(a.Gate(), nil))
//
// Give the template [Of] the request's context, and ask it for forms:
//
//	{{(.Forms.For "add_task").HTML "Add task"}}
//	{{(.Forms.For "delete_task" "id" .ID).HTML "Delete"}}
//
// A post that is done redirects to the page. One that is refused calls the
// page's own GET handler again, where the form has its errors and what was
// typed. A gated action shows its card first. To a browser agent, each form is
// a WebMCP tool whose result is JSON-LD on the page that follows.
package page
