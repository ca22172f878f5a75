package chronos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/restore"
)

// RolledBack is what a rollback did.
type RolledBack struct {
	ID         string          `json:"checkpoint_id"`
	Changed    []timeline.File `json:"changed"`
	FilesTotal int             `json:"files_total"`
	// Safety is the checkpoint that undoes it; there is none if there was nothing to do.
	Safety string          `json:"safety_checkpoint,omitempty"`
	Kept   []timeline.Skip `json:"kept,omitempty"`
	// Dropped lists the files whose undone changes were not the session's own calls'.
	Dropped   []string `json:"dropped_others_work,omitempty"`
	Rescued   []string `json:"rescued,omitempty"`
	HeadMoved bool     `json:"git_head_moved,omitempty"`
}

// Rollback sets the files to a checkpoint, as one restore step of the session.
// Files created since are deleted only if both clean and cleanUntracked say so.
func Rollback(ctx context.Context, h *history.History, id string, clean bool) (*RolledBack, error) {
	if !disk.Exists(h.Store.Root) {
		return nil, fail.Refused("the project %s is gone; no files were touched", h.Store.Root).Hint("bring a step back with: %s", fail.TM("export"))
	}
	point, err := find(h, id)
	if err != nil {
		return nil, err
	}
	if point.Step == nil {
		return nil, fail.Usage("the files are already as they are now").Hint("name a checkpoint, or %s", Latest)
	}
	if err := point.Session.RequireOwn(); err != nil {
		return nil, err
	}
	o := restore.Options{Store: h.Store, Session: h.Session, Apply: true}
	if h.Guessed {
		if err := requireClear(h, id); err != nil {
			return nil, err
		}
		o.Session = point.Session
	}
	if err := requireLatestUndoable(h, id, point); err != nil {
		return nil, err
	}
	result, err := goBack(ctx, h, point, o, clean)
	if err != nil {
		return nil, explainRefusal(err, history.Brief(h.Store, point.Name))
	}
	done := &RolledBack{
		ID: point.Name, Changed: []timeline.File{}, FilesTotal: len(result.Files), Rescued: result.Rescued,
		HeadMoved: result.HeadMoved(),
	}
	if result.Recorded {
		done.Safety = result.Step.Ref() + "^"
	}
	for _, c := range result.Changes()[:min(len(result.Files), maxPaths)] {
		done.Changed = append(done.Changed, timeline.NewFile(c.Path, c.Letter(), ""))
	}
	notes := slices.Concat(result.Warnings, result.Kept)
	for _, note := range notes[:min(len(notes), maxPaths)] {
		done.Kept = append(done.Kept, timeline.Skip{Path: timeline.NewPath(note.Path), Reason: note.Reason})
	}
	for _, work := range result.Dropped {
		done.Dropped = append(done.Dropped, work.Paths[:min(len(work.Paths), maxPaths-len(done.Dropped))]...)
	}
	return done, nil
}

// requireLatestUndoable keeps latest, which means "take back the last thing", from taking back something else.
func requireLatestUndoable(h *history.History, id string, latest history.Point) error {
	why, err := passedOver(h, id, latest)
	if err != nil || !strings.EqualFold(strings.TrimSpace(id), Latest) {
		return err
	}
	if step := latest.Step; why == "" && slices.ContainsFunc(step.Moves, func(m gitrepo.Move) bool { return m.How != gitrepo.Committed }) {
		why = fmt.Sprintf("step %d moved git's HEAD, and a rollback would take git's changes out of the files", step.N)
	}
	if why == "" {
		return nil
	}
	return fail.Refused("%s; no files were touched", why).Hint("to go back all the same, name the checkpoint: %s", latest.Name)
}

// requireClear refuses a name that means something else in each live session.
func requireClear(h *history.History, id string) error {
	live, err := h.Ambiguous()
	if err != nil || len(live) == 0 || strings.Contains(id, ":") {
		return err
	}
	return fail.Refused("%d sessions are live in this project, so it is not clear whose %q is meant; no files were touched", len(live), id).
		Hint("use a whole id from the list of checkpoints")
}

func goBack(ctx context.Context, h *history.History, point history.Point, o restore.Options, clean bool) (*restore.Result, error) {
	if clean && isFreshSafety(ctx, h, point, o.Session) {
		return restore.Undo(ctx, o)
	}
	r, err := restore.To(ctx, h, point, o, !clean)
	if err != nil {
		return nil, err
	}
	name := history.Brief(h.Store, strings.TrimPrefix(point.Name, o.Session.ID+":"))
	r.Step.Target, r.Step.Restore.Verb = "rollback to "+name, restore.VerbRollback
	return restore.Run(ctx, r)
}

// isFreshSafety reports whether point is the safety snapshot of the session's
// last restore, and the files are as that left them. Taking the restore back is
// then exact: it also returns the ignored files that were displaced.
func isFreshSafety(ctx context.Context, h *history.History, point history.Point, session *timeline.Session) bool {
	step := point.Step
	if !point.Before || step.Restore == nil || step.Restore.Journal == "" || step.Session != session.ID || h.Store.Unfinished() {
		return false
	}
	last, err := session.Tail(1, func(s *timeline.Step) bool { return s.Restore != nil })
	if err != nil || len(last) == 0 || last[0].N != step.N {
		return false
	}
	now, err := h.Resolve(ctx, history.Now)
	return err == nil && now.ID == step.Snapshot
}

// explainRefusal names the commands that only a person can go on with.
func explainRefusal(err error, id string) error {
	if _, incomplete := errors.AsType[*restore.IncompleteError](err); incomplete || errors.Is(err, restore.ErrUnfinished) {
		hinted := fail.Refused("%w", err)
		if incomplete {
			hinted = fail.New("%w", err)
		}
		return hinted.Hint("a person can finish it with: %s", fail.TM("restore", "--continue", "--yes")).Hint("or take it back with: %s", fail.TM("restore", "--undo", "--yes"))
	}
	if _, blocked := errors.AsType[*restore.BlockedError](err); blocked {
		return fail.Refused("%w", err).Hint("a person can restore the rest with: %s", fail.TM("restore", id, "--exclude", "PATH"))
	}
	return err
}
