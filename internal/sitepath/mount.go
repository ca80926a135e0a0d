package sitepath

import "context"

type mountKey struct{}

// WithMount records the wildcards of the path that the assistant was reached at.
func WithMount(ctx context.Context, values map[string]string) context.Context {
	return context.WithValue(ctx, mountKey{}, values)
}

// UnderMount reports whether a page's wildcards agree with those of the same
// name in the assistant's path, so that the page is of the same team.
func UnderMount(ctx context.Context, values map[string]string) bool {
	mount, _ := ctx.Value(mountKey{}).(map[string]string)
	for name, want := range mount {
		if got, has := values[name]; has && got != want {
			return false
		}
	}
	return true
}
