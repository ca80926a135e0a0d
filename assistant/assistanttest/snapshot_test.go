package assistanttest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pageact/pageact/action"
	at "github.com/pageact/pageact/assistant/assistanttest"
)

func TestSnapshotShowsANewlyExposedAction(t *testing.T) {
	path := filepath.Join(t.TempDir(), "testdata", "actions.txt")
	declared := new(notebook).actions()
	check := func(t testing.TB) {
		set, err := action.NewSet(action.Config{Actions: declared, Pages: []action.Page{{Name: "shelf", Path: "/shelf"}}})
		require.NoError(t, err)
		at.Snapshot(t, set, path)
	}
	t.Setenv("PAGEACT_UPDATE", "")
	require.Contains(t, failuresOf(t, check), "PAGEACT_UPDATE=1")
	require.NoFileExists(t, path)

	t.Setenv("PAGEACT_UPDATE", "1")
	check(t)
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, 3, strings.Count(string(kept), "  delete_note: destructive, after a card\n"), "all but MCP")
	require.Equal(t, 4, strings.Count(string(kept), "  list_notes: read, on shelf\n"))
	require.Equal(t, 1, strings.Count(string(kept), "action add_note\n"))

	t.Setenv("PAGEACT_UPDATE", "")
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(kept), "\n", "\r\n")), 0o600))
	declared[0], declared[2] = declared[2], declared[0]
	check(t)

	declared[1].(*action.Action[note, action.None]).Except = 0
	require.Contains(t, failuresOf(t, check), "+  add_note: write")
}
