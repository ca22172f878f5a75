//go:build bench

// Package try ends a benchmark from any depth at its first error: no figure is
// worth printing after one.
package try

import "path/filepath"

type failure struct{ error }

// Catch puts the error that ended the run in err. It must be deferred.
func Catch(err *error) {
	cause := recover()
	if f, ok := cause.(failure); ok {
		*err = f.error
	} else if cause != nil {
		panic(cause)
	}
}

// Do ends the run unless err is nil.
func Do(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Get is Do for a call that also returns a value.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}

// Resolve returns the absolute path, free of symlinks, of something that must exist.
func Resolve(path string) string { return Get(filepath.EvalSymlinks(Get(filepath.Abs(path)))) }
