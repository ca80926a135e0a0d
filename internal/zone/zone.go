// Package zone loads time zones by name, each from disk only once.
package zone

import (
	"path"
	"sync"
	"time"
)

var loaded sync.Map

// Load returns the IANA time zone name, or nil if there is none.
func Load(name string) *time.Location {
	// A file has endless spellings as a path, which would each take a place in the cache.
	if name == "" || name == "Local" || len(name) > 64 || path.Clean(name) != name {
		return nil
	}
	if location, ok := loaded.Load(name); ok {
		return location.(*time.Location)
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	loaded.Store(name, location)
	return location
}
