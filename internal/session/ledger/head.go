package ledger

import (
	"slices"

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
	repo, ok := b.store.Repo()
	if !ok {
		return
	}
	if before != now {
		step.Moves = repo.Moves(before, now)
	}
	was, is := b.State.Stopped, repo.Stopped()
	if was.Stopped != "" && was != is && b.State.StoppedAt == before && (before == now || was.Stopped == gitrepo.Rebase) {
		step.Moves = slices.Insert(step.Moves, 0, gitrepo.Move{From: was.To, To: was.From, How: gitrepo.Merging})
	}
	if is.Stopped != "" && is != was {
		step.Moves = append(step.Moves, is)
	}
	if b.State.Stopped, b.State.StoppedAt = is, ""; is.Stopped != "" {
		b.State.StoppedAt = now
	}
	for i, m := range step.Moves {
		step.Moves[i].Dropped, _, _ = secret.MaskHead(m.Dropped, maxDescription)
		// Half way through a rebase, HEAD is on no branch.
		if was.Stopped == gitrepo.Rebase || is.Stopped == gitrepo.Rebase {
			step.Moves[i].Dropped = ""
		}
	}
}

// NoteStashes notes what a call is about to be able to take from git's stash. A turn may pop what it pushed itself.
func (b *Book) NoteStashes(call timeline.Call) {
	switch turn := call.Step.Turn; {
	case len(call.Files) > 0:
	case turn > 0 && turn == b.State.StashTurn:
		b.unstashed()
	default:
		b.State.Stashes, b.State.StashTurn = b.stashes(), turn
	}
}

// unstashed returns the noted entries that have left the stash, and forgets them.
func (b *Book) unstashed() (gone []string) {
	if len(b.State.Stashes) == 0 {
		return nil
	}
	left := b.stashes()
	b.State.Stashes = slices.DeleteFunc(b.State.Stashes, func(id string) bool {
		if slices.Contains(left, id) {
			return false
		}
		gone = append(gone, id)
		return true
	})
	return gone
}

func (b *Book) stashes() []string {
	if repo, ok := b.store.Repo(); ok {
		return repo.Stashes()
	}
	return nil
}
