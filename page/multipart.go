package page

import (
	"bytes"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
)

// multipartPeek is how far our field is looked for, so that the app's own
// uploads are not held in memory.
const multipartPeek = 64 << 10

// readMultipart reads a form that script posts as FormData. It returns nil for
// a post that is not ours.
func readMultipart(r *http.Request, boundary string) (url.Values, error) {
	start, _ := io.ReadAll(io.LimitReader(r.Body, multipartPeek)) // whoever reads on meets the error
	putBack(r, start)
	for parts := multipart.NewReader(bytes.NewReader(start), boundary); ; {
		if part, err := parts.NextPart(); err != nil {
			return nil, nil
		} else if part.FormName() == actionField {
			break
		}
	}
	form, err := multipart.NewReader(http.MaxBytesReader(nil, r.Body, maxBody), boundary).ReadForm(maxBody)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return url.Values{}, errTooLarge
	} else if err != nil {
		return url.Values{}, err
	}
	if len(form.File) > 0 {
		err = errors.New("page: an action takes no files")
	}
	return form.Value, err
}
