package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// uncollected is how far the process may grow before its first collection.
const uncollected = 64 << 20

// postponeCollection spares a short process the collector, which would mark
// the whole file cache twice just before the exit frees it. A process that
// does grow goes back to the usual pace.
func postponeCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(uncollected)
	runtime.AddCleanup(new(*int), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

// growStack gives the goroutine, in one move, the stack that an event needs.
// Left to itself the runtime doubles it several times, deep inside encoding/json,
// and each time pages in the tables that describe every frame on it.
//
//go:noinline
func growStack() {
	var frame [16 << 10]byte
	runtime.KeepAlive(&frame)
}
