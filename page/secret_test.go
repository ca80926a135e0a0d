package page_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/approval"
	"github.com/pageact/pageact/conversation"
)

// receipts notes what a store is given to keep.
type receipts struct {
	approval.Store
	digests, responses []string
}

func (r *receipts) Reserve(ctx context.Context, owner conversation.Owner, key, digest string, expires time.Time) (*approval.Receipt, error) {
	r.digests = append(r.digests, digest)
	return r.Store.Reserve(ctx, owner, key, digest, expires)
}

func (r *receipts) Fulfil(ctx context.Context, owner conversation.Owner, key string, response []byte) error {
	r.responses = append(r.responses, string(response))
	return r.Store.Fulfil(ctx, owner, key, response)
}

func TestAReceiptHoldsNoPasswordNorItsHash(t *testing.T) {
	a := newApp(t, `{{(.For "login").HTML "Link"}}`, nil)
	kept := &receipts{Store: a.gate.Store}
	a.gate.Store = kept
	form := a.get()
	for _, password := range []string{"PRIVATE one", "PRIVATE two", "PRIVATE two"} {
		require.Equal(t, http.StatusSeeOther, a.post(form.fill(0, "name", "ann", "password", password)).Code)
	}
	require.Len(t, kept.responses, 2, "another password is a new request, and the same one is not")
	assert.NotContains(t, kept.responses[0], "PRIVATE")
	assert.Equal(t, kept.digests[0], kept.digests[1])
}
