package isolate

import (
	"path/filepath"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

// guard is where a command in a copy may not write: below Closed, unless below Open too.
type guard struct{ Closed, Open []string }

// Guard says whether the project is safe from a command in a copy. It is "" for an overlay.
func (s *Setup) Guard() string {
	switch {
	case s.Mode == Overlay:
		return ""
	case s.Guarded && len(s.links) > 0:
		return "The real project and its .git are guarded by Landlock, but for the linked paths."
	case s.Guarded:
		return "The real project and its .git are guarded by Landlock: the command cannot write, make or remove files there, nor make any directly in a folder above."
	}
	return "The real project is not guarded, since " + s.unguarded.Error() + ": a command that finds its way there can change it."
}

func (s *Setup) newGuard() *guard {
	g := &guard{Open: []string{s.scratch.Dir}}
	for _, dir := range append(s.repositoriesOutside(), s.store.Root) {
		g.Closed = append(g.Closed, store.Resolve(dir))
	}
	for _, link := range s.links {
		g.Open = append(g.Open, filepath.Join(s.store.Root, link))
	}
	return g
}

// above reports whether dir holds something closed. Landlock can only
// open a folder whole, so nothing new can be made directly in such a one.
func (g *guard) above(dir string) bool {
	return dir == "/" || slices.ContainsFunc(g.Closed, func(closed string) bool { return snapshot.Within(closed, dir) })
}
