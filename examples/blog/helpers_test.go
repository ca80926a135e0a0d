package main

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/assistant/assistanttest"
	"github.com/pageact/pageact/examples/internal/demo"
	"github.com/pageact/pageact/model"
)

// A site is the blog on a new database, where post 4 is the garden's draft and
// post 6 the kitchen's.
type site struct {
	*blog
	t       *testing.T
	handler http.Handler
}

func newSite(t *testing.T, m model.Model) *site {
	db, err := demo.OpenDB(t.Context(), filepath.Join(t.TempDir(), "blog.db"), schema)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	b, err := newBlog(db, m, "test")
	require.NoError(t, err)
	return &site{b, t, b.routes()}
}

// value runs a statement that gives one value.
func (s *site) value(statement string, args ...any) (value string) {
	require.NoError(s.t, s.db.QueryRow(statement, args...).Scan(&value))
	return value
}

// content is all that actions can change.
func (s *site) content() string {
	return s.value(`SELECT json_array((SELECT group_concat(id || title || body || published) FROM posts),
		(SELECT count(*) FROM reviews), (SELECT count(*) FROM outbox), (SELECT count(*) FROM subscribers))`)
}

// A visitor is one account in one team.
type visitor struct {
	*site
	account, team string
	header        http.Header
}

func (s *site) signIn(account, team string) visitor {
	v := visitor{s, account, team, http.Header{}}
	cookie := v.submit("/sign-in", url.Values{"account": {account}}).Result().Cookies()[0]
	v.header.Set("Cookie", cookie.Name+"="+cookie.Value)
	v.header.Set(csrfHeader, s.value(`SELECT csrf FROM sessions WHERE id = $1`, cookie.Value))
	return v
}

// in is the same session in another team.
func (v visitor) in(team string) visitor {
	v.team = team
	return v
}

func (v visitor) chat(assistant, page string) *assistanttest.Chat {
	chat := assistanttest.NewChat(v.t, v.handler)
	chat.Path, chat.Page, chat.Header = v.url(assistant), v.url(page), v.header
	return chat
}

// url puts a relative path under the team's.
func (v visitor) url(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return "/teams/" + v.team + "/" + path
}

type response struct{ *httptest.ResponseRecorder }

func (r response) text() string { return r.Body.String() }

func (r response) json(path string) string { return gjson.Get(r.text(), path).String() }

// do sends JSON, unless the pairs of headers say otherwise.
func (v visitor) do(method, path, body string, headers ...string) response {
	r := httptest.NewRequestWithContext(v.t.Context(), method, v.url(path), strings.NewReader(body))
	r.Header = v.header.Clone()
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	v.handler.ServeHTTP(w, r)
	return response{w}
}

func (v visitor) get(path string) response { return v.do(http.MethodGet, path, "") }

func (v visitor) post(path, body string) response { return v.do(http.MethodPost, path, body) }

// submit posts a form as a browser does, with the CSRF token only in a field.
func (v visitor) submit(path string, form url.Values) response {
	return v.do(http.MethodPost, path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded", csrfHeader, "")
}

var hiddenInput = regexp.MustCompile(`<input type="hidden" name="([^"]*)" value="([^"]*)"`)

// form returns the hidden fields of the page's form that holds marker.
func (v visitor) form(page response, marker string) url.Values {
	for _, form := range strings.Split(page.text(), "<form")[1:] {
		if form, _, _ = strings.Cut(form, "</form>"); strings.Contains(form, marker) {
			values := url.Values{}
			for _, input := range hiddenInput.FindAllStringSubmatch(form, -1) {
				values.Add(input[1], html.UnescapeString(input[2]))
			}
			return values
		}
	}
	v.t.Fatalf("no form has %q in %s", marker, page.text())
	return nil
}

// deleteCard presses a post's Delete button, and returns the form that confirms its card.
func (v visitor) deleteCard(path string) url.Values {
	card := v.form(v.submit(path, v.form(v.get(path), "delete_post")), "pageact-approval")
	card.Set("pageact-answer", "confirm")
	return card
}

// mcp makes one request with the account's token, and no session.
func (v visitor) mcp(method, params string) response {
	return v.do(http.MethodPost, "mcp", `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`, "Cookie", "",
		"Authorization", "Bearer "+v.value(`SELECT token FROM accounts WHERE id = $1`, v.account), "Accept", "application/json, text/event-stream")
}

func message(text, more string) string {
	return `{"messages":[{"id":"` + text + `","role":"user","parts":[{"type":"text","text":"` + text + `"}]}]` + more + `}`
}
