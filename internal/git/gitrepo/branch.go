package gitrepo

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/base/disk"
)

// BranchAt returns the ref that was checked out at a time when HEAD was at the commit head,
// or "" if it was detached. known is false if the reflog does not say.
func (r *Repo) BranchAt(head string, at time.Time) (ref string, known bool) {
	ref, _ = refTarget(r.looseRef("HEAD"))
	if !strings.HasPrefix(ref, "refs/heads/") {
		ref = ""
	}
	// The reflog counts seconds. The time of HEAD itself tells more of the latest checkout.
	info, err := os.Stat(filepath.Join(r.GitDir, "HEAD"))
	switchedSince := err == nil && info.ModTime().After(at)
	_ = disk.ReadLinesBackward(filepath.Join(r.GitDir, "logs", "HEAD"), func(line []byte) bool { // an unreadable log does not say
		entry, message, _ := strings.Cut(string(line), "\t")
		fields := strings.Fields(entry)
		if len(fields) < 4 {
			return true
		}
		second, _ := strconv.ParseInt(fields[len(fields)-2], 10, 64)
		move, isCheckout := strings.CutPrefix(message, "checkout: moving from ")
		later := second > at.Unix() || second == at.Unix() && isCheckout && switchedSince
		if known = fields[1] == head && !later; !known && isCheckout {
			left, _, _ := strings.Cut(move, " ")
			if ref, switchedSince = "refs/heads/"+left, false; isObjectID(left) || !filepath.IsLocal(left) {
				ref = ""
			}
		}
		return !known
	})
	return ref, known
}
