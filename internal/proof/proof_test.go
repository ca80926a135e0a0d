package proof_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pageact/pageact/internal/proof"
)

func TestALookalikeIsNoClaim(t *testing.T) {
	assert.False(t, reflect.TypeFor[struct{ Digest string }]().AssignableTo(reflect.TypeFor[proof.Claim]()))
}
