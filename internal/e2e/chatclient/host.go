package chatclient

import (
	"net/http"
	"os"
	"testing"

	"github.com/pageact/pageact/action"
)

// Identify is the server's side of [Client.User].
func Identify(r *http.Request) (action.Caller, error) {
	return action.Session(r.Header.Get(UserHeader)), nil
}

// Missing skips a test that lacks a program, or fails it if CI is "true".
func Missing(t testing.TB, program string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s", program)
	}
	t.Skipf("%s is not installed", program)
}
