package action

import (
	"context"

	"github.com/pageact/pageact/internal/text"
)

// Labels returns the words of the call's row, in the caller's language, or
// false if it shows no row.
func (c *Call) Labels(ctx context.Context) (Labels, bool) {
	if c.entry == nil || c.entry.reports && c.entry.labels.Running == "" {
		return Labels{}, false
	}
	return c.labels(c.set.Sentences(ctx)), true
}

func (c *Call) labels(words text.Printer) Labels {
	labels := Labels{words.Own(c.entry.labels.Running), words.Own(c.entry.labels.Done)}
	if labels.Running == "" {
		labels.Running = words.Say("row." + string(c.Effect) + ".running")
	}
	if labels.Done == "" {
		labels.Done = words.Say("row." + string(c.Effect) + ".done")
	}
	return labels
}
