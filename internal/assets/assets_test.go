package assets_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/internal/assets"
)

func get(t *testing.T, name, encoding string) (*httptest.ResponseRecorder, bool) {
	t.Helper()
	w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
	r.Header.Set("Accept-Encoding", encoding)
	return w, assets.Serve(w, r, name)
}

func TestEveryImportIsServedForGood(t *testing.T) {
	imports := regexp.MustCompile(`"\./([\w-]+\.js)"`)
	seen := map[string]bool{}
	for queue := []string{assets.Script()}; len(queue) > 0; queue = queue[1:] {
		w, ok := get(t, queue[0], "")
		require.True(t, ok, queue[0])
		assert.Equal(t, "text/javascript; charset=utf-8", w.Header().Get("Content-Type"))
		assert.Contains(t, w.Header().Get("Cache-Control"), "immutable")
		for _, match := range imports.FindAllStringSubmatch(w.Body.String(), -1) {
			if !seen[match[1]] {
				seen[match[1]] = true
				queue = append(queue, path.Join(path.Dir(queue[0]), match[1]))
			}
		}
	}
	assert.NotEmpty(t, seen)
}

func TestGzipOnlyWhenAccepted(t *testing.T) {
	plain, _ := get(t, assets.Script(), "")
	for encoding, want := range map[string]bool{"br, GZIP": true, "gzip; q=0.5": true, "gzip;q=0.0, br": false, "identity": false} {
		w, _ := get(t, assets.Script(), encoding)
		assert.Equal(t, "Accept-Encoding", w.Header().Get("Vary"))
		require.Equal(t, want, w.Header().Get("Content-Encoding") == "gzip", encoding)
		var body io.Reader = w.Body
		if want {
			var err error
			body, err = gzip.NewReader(body)
			require.NoError(t, err)
		}
		data, err := io.ReadAll(body)
		require.NoError(t, err)
		assert.Equal(t, plain.Body.Bytes(), data)
	}
}

func TestAnotherReleaseIsServedButNotCached(t *testing.T) {
	w, ok := get(t, "older/"+path.Base(assets.Script()), "")
	require.True(t, ok)
	assert.Equal(t, "no-store", w.Header().Get("Cache-Control"))
}

func TestUnknownNamesWriteNothing(t *testing.T) {
	for _, name := range []string{"", "pageact.js", "text/en", "x/chunk-gone.js", "x/../assets.go"} {
		w, ok := get(t, name, "gzip")
		assert.False(t, ok, name)
		assert.Empty(t, w.Header(), name)
	}
}
