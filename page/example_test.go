package page_test

import (
	"context"
	"fmt"
	"html/template"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/approval"
	"github.com/pageact/pageact/page"
)

type NewTask struct {
	Text string `json:"text" label:"Task" maxLength:"10"`
}

// site serves a template with forms. An app with an assistant passes a.Gate(),
// and has a.Middleware set the caller.
func site(markup string) http.Handler {
	set, err := action.NewSet(action.Config{Actions: action.List(&action.Action[NewTask, action.None]{
		Name: "add_task", Description: "Add a task.", Effect: action.Write, Allow: action.Anyone,
		Run: action.NoOutput(func(_ context.Context, in NewTask) error {
			fmt.Println("added", in.Text)
			return nil
		}),
	})})
	if err != nil {
		log.Fatal(err)
	}
	view := template.Must(template.New("").Parse(markup))
	home := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if err := view.Execute(w, map[string]any{"Forms": page.Of(r.Context())}); err != nil {
			log.Print(err)
		}
	})
	return page.Middleware(&approval.Gate{Actions: set, Store: approval.InMemory()}, nil)(home)
}

func submit(h http.Handler, text string) *httptest.ResponseRecorder {
	ctx := action.WithCaller(context.Background(), action.Session("ann"))
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/tasks", strings.NewReader("pageact-action=add_task&text="+text))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func Example() {
	h := site(`<h1>Tasks</h1> {{(.Forms.For "add_task").HTML "Add task"}}`)

	done := submit(h, "Milk")
	fmt.Println(done.Code, done.Header().Get("Location"))
	// Output:
	// added Milk
	// 303 ./tasks
}

func ExampleForm_Field() {
	h := site(`{{with .Forms.For "add_task"}}<form {{.Attrs}}>{{.Hidden}}
{{with .Field "text"}}<label for="{{.ID}}">{{.Label}}</label>
<input {{.Attrs}}>
{{with .Error}}<p>{{.}}</p>{{end}}{{end}}
{{with .Message}}<p role="alert">{{.}}</p>{{end}}<button>Add</button></form>{{end}}`)

	refused := submit(h, "Far+too+long")
	fmt.Println(refused.Code)
	fmt.Println(strings.Join(strings.Split(refused.Body.String(), "\n")[1:4], "\n"))
	// Output:
	// 422
	// <label for="pageact-add_task-text">Task</label>
	// <input aria-describedby="pageact-add_task-text-error" aria-invalid="true" autofocus id="pageact-add_task-text" name="text" required type="text" value="Far too long">
	// <p>Must have at most 10 characters.</p>
}
