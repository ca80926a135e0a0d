// Package guard keeps a panic in the host's code from ending the process.
package guard

import (
	"fmt"
	"runtime/debug"
)

// Do calls f, and returns its error, or its panic as one.
func Do(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	return f()
}

// Get is [Do] for a function with a result.
func Get[T any](f func() (T, error)) (v T, err error) {
	err = Do(func() (err error) {
		v, err = f()
		return err
	})
	return v, err
}
