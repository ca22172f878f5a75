package blame

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/timeline"
)

// trailed reports whether any commit up to head may have a trailer. Most projects have none, so the answer is
// kept: git runs only once HEAD has moved, and then reads only the new commits.
func trailed(ctx context.Context, st *store.Store, repo *gitrepo.Repo, head string) bool {
	const found = "found"
	file := st.Path("cache", "trailers")
	// To deepen a shallow clone brings commits behind those that were read.
	shallow, _ := os.ReadFile(filepath.Join(repo.CommonDir, "shallow")) // most have no such file
	depth := " " + timeline.Hash(shallow)
	kept, _ := disk.ReadSmall(file) // without it, all are read
	clean, sameDepth := strings.CutSuffix(string(kept), depth)
	switch {
	case !sameDepth:
		clean = ""
	case clean == found || clean == head:
		return clean == found
	}
	has, err := repo.AnyMessageHas(ctx, "Time-Machine-Session", head, clean)
	if err != nil {
		return true
	}
	if clean = head; has {
		clean = found
	}
	_ = disk.Publish(file, []byte(clean+depth)) // else git is asked again
	return has
}
