package ledger

import (
	"timemachine/internal/base/secret"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/timeline"
)

// noteMoves says on a step how git's HEAD came from before to where it is, and so which
// of the step's changes only follow git. A merge that has not ended counts too.
func (b *Book) noteMoves(step *timeline.Step, before, now string) {
	if before != now {
		step.HeadBefore = before
	}
	if now == "" {
		return
	}
	repo, ok := gitrepo.Find(b.store.Root, b.store.Settings.Home)
	if !ok {
		return
	}
	if before != now {
		step.Moves = repo.Moves(before, now)
	}
	was, is := b.State.MergeHead, repo.MergeHead()
	if b.State.MergeHead = is; was != "" && was != is && before == now {
		step.Moves = append(step.Moves, gitrepo.Move{From: was, To: repo.MergeBase(now, was), How: gitrepo.Merging})
	}
	if is != "" && is != was {
		step.Moves = append(step.Moves, gitrepo.Move{From: repo.MergeBase(now, is), To: is, How: gitrepo.Merging})
	}
	for i, m := range step.Moves {
		step.Moves[i].Dropped, _, _ = secret.MaskHead(m.Dropped, maxDescription)
	}
}
