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
