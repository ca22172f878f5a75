package isolate

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/relocate"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

// names reports whether s holds a path at or below root, by any spelling.
func names(s, root string) bool {
	fold := func(text string) string { return strings.ToLower(norm.NFD.String(text)) }
	// A path with a space in it is no word, so it is looked for as text.
	return relocate.Replace(s, root, "") != s || relocate.Replace(fold(s), fold(root), "") != fold(s) && disk.Folding(root) != nil ||
		slices.ContainsFunc(relocate.AbsolutePaths(s), func(path string) bool { return snapshot.Within(store.Resolve(path), root) })
}
