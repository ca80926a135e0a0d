package page_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/page"
)

// formData posts values, our own first, and then file if there is one.
func formData(t *testing.T, values url.Values, file string) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, name := range []string{"pageact-action", "pageact-key", "text"} {
		if values.Has(name) {
			require.NoError(t, form.WriteField(name, values.Get(name)))
		}
	}
	if file != "" {
		part, err := form.CreateFormFile("upload", "page.html")
		require.NoError(t, err)
		_, _ = io.WriteString(part, file)
	}
	require.NoError(t, form.Close())
	r := httptest.NewRequest(http.MethodPost, "/tasks", &body)
	r.Header.Set("Content-Type", form.FormDataContentType())
	return r
}

func TestScriptMayPostAFormAsFormData(t *testing.T) {
	a := newApp(t, addForm, nil)
	post := func(text, file string, headers ...string) int {
		return a.serve(formData(t, a.get().fill(0, "text", text), file), headers...).Code
	}
	assert.Equal(t, http.StatusSeeOther, post("Café", ""))
	assert.Equal(t, http.StatusForbidden, post("Elsewhere", "", "Sec-Fetch-Site", "cross-site"))
	assert.Equal(t, http.StatusBadRequest, post("With a file", "that would be lost"))
	assert.Equal(t, http.StatusRequestEntityTooLarge, post(strings.Repeat("x", 8<<20), ""))
	assert.Equal(t, []string{"Café"}, a.ran)
}

func TestTheAppsOwnUploadArrivesWhole(t *testing.T) {
	a := newApp(t, addForm, nil)
	saved := strings.Repeat(a.get().html, 1000) // it names our fields
	a.handler = page.Middleware(a.gate, nil)(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, _, err := r.FormFile("upload")
		require.NoError(t, err)
		_, _ = io.Copy(w, file)
	}))
	assert.True(t, saved == a.serve(formData(t, url.Values{"text": {"A title"}}, saved)).html)
}
