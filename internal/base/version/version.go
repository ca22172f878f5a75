// Package version says which build of Time Machine is running.
package version

import "runtime/debug"

// stamp is set by the Makefile with -ldflags "-X timemachine/internal/base/version.stamp=…".
var stamp string

// String returns the stamped version, else the one that the Go toolchain
// recorded, else "devel".
func String() string {
	if stamp != "" {
		return stamp
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
