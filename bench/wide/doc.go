// Package wide times each job of an assistant at a usual size and at ten times
// that. It calls the handler with no socket, and replays a provider's bytes to
// the real adapters, so a figure is the library's own work.
package wide
