//go:build bench

// Package try ends a benchmark from any depth at its first error: no figure is
// worth printing after one.
package try

import (
	"fmt"
	"os"
	"path/filepath"
)

type failure struct{ error }

// Main runs a benchmark, and exits with the error that ends it, if one does.
func Main(name string, run func()) {
	defer func() {
		cause := recover()
		if f, ok := cause.(failure); ok {
			fmt.Fprintf(os.Stderr, "%s: %v\n", name, f.error)
			os.Exit(1)
		} else if cause != nil {
			panic(cause)
		}
	}()
	run()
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
