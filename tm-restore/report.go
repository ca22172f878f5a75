package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/undo/lost"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/restore"
	"timemachine/internal/undo/revert"
)

// maxExcludes bounds the --exclude flags in a command that is offered.
const maxExcludes = 20

// report words the outcome of any verb that changes files, and the commands to type next.
type report struct {
	env   *cli.Env
	store *store.Store
	yes   bool
	// session gets the step.
	session string
	// settled says that only ID:N made it clear which session is meant, so other commands must name it.
	settled bool
	// live is set if the session is a guess among several that are.
	live []*timeline.Session
	// words and flags are the command as typed, less --yes, --session and the paths.
	words, flags []string
	// point is the step that was asked for, if any.
	point *timeline.Step
	// setAside is the user's work that leaves the files but stays on a branch.
	setAside []restore.Work
	// remark is a line of the verb's own, shown after the files.
	remark string
	// outcome is set by a revert, an undo or a pick, and fork by a pick from one.
	outcome *revert.Outcome
	fork    *revert.Fork
	// lost is set by a recover.
	lost []*lost.File
}

func newReport(env *cli.Env, h *history.History, yes bool) (*report, error) {
	live, err := h.Ambiguous()
	return &report{env: env, store: h.Store, session: h.Session.ID, yes: yes, live: live}, err
}

func (r *report) requireSession() error {
	if !r.yes || len(r.live) == 0 {
		return nil
	}
	err := fail.Refused("%s are live in this project, so it is not clear whose steps are meant; no files were touched", words.Count(len(r.live), "session"))
	for _, session := range r.live {
		err = err.Hint("for session %s, run: %s", session.ID, r.command(session.ID, nil))
	}
	return err
}

// command is the line that applies what was asked for, less the paths in the way.
func (r *report) command(session string, excluded []string) string {
	words := slices.Concat(r.words, []string{"--yes"}, r.flags)
	if len(r.live) > 0 || r.env.Session != "" && timeline.At(r.store, session).Size() > 0 {
		words = append(words, "--session", session)
	}
	words = append(words, r.excludeFlags(excluded)...)
	if len(r.env.Rest) > 0 {
		words = append(append(words, "--"), r.env.Rest...)
	}
	return r.env.Command(words...)
}

// suggest is a command other than the typed one, for the same session.
func (r *report) suggest(words ...string) string {
	if len(r.live) > 0 || r.env.Session != "" || r.settled {
		return r.env.Command(cli.WithSession(words, r.session)...)
	}
	return r.env.Command(words...)
}

// inSession names the session where the project has several, and is else "". A recover is about them all.
func (r *report) inSession() string {
	if r.lost != nil {
		return ""
	}
	if sessions, _ := timeline.Sessions(r.store); len(sessions) > 1 {
		return "session " + history.Brief(r.store, r.session)
	}
	return ""
}

// brief names a step, given as ID:N, as it is typed in the report's session.
func (r *report) brief(ref string) string {
	if n, own := strings.CutPrefix(ref, r.session+":"); own {
		return n
	}
	return history.Brief(r.store, ref)
}

// excludeFlags leaves out the first of these paths.
func (r *report) excludeFlags(paths []string) (words []string) {
	for _, path := range paths[:min(len(paths), maxExcludes)] {
		words = append(words, excludeFlag(r.typed(path))...)
	}
	return words
}

func pathsOf(notes []plan.Note) (paths []string) {
	for _, note := range notes {
		paths = append(paths, note.Path)
	}
	return paths
}

func excludeFlag(path string) []string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return []string{"--exclude", path}
}

// typed is the inverse of cli.Env.Paths.
func (r *report) typed(path string) string {
	here, _ := r.store.Rel(store.Resolve("."))
	if rel, err := filepath.Rel("/"+here, "/"+path); err == nil {
		return rel
	}
	return path
}

// undoCommand names the session whenever a bare --undo would have to guess or would pick another.
func (r *report) undoCommand(session string) string {
	words := []string{"restore", "--undo", "--yes"}
	h, err := history.Open(r.store, "")
	if err != nil {
		return r.env.Command(words...)
	}
	if live, _ := h.Ambiguous(); len(live) > 0 && !r.env.Slash || r.env.Session != "" || r.settled || session != r.session {
		words = append(words, "--session", session)
	}
	return r.env.Command(words...)
}

func (r *report) show(result *restore.Result, err error) error {
	if result != nil {
		for _, path := range result.Unmatched {
			r.env.Warnf("--exclude %q names nothing; paths are literal, and relative to the current folder", r.typed(path))
		}
		for _, path := range result.Rescued {
			r.env.Warnf("a file was saved twice while the restore ran; the earlier save is in %q", path)
		}
		for _, path := range result.Leftovers {
			r.env.Warnf("%q %s", path, restore.Leftover)
		}
	}
	if result != nil && r.env.JSON {
		return errors.Join(r.explain(result, err), r.printJSON(result, err))
	}
	if err != nil {
		return r.explain(result, err)
	}
	r.printText(result)
	return nil
}

// stats counts lines where it can, and never those of a kept ignored file. A damaged copy is for the restore itself to refuse.
func (r *report) stats(result *restore.Result) []patch.Stat {
	stats := make([]patch.Stat, len(result.Files))
	var public []snapshot.Change
	var at []int
	for i, c := range result.Changes() {
		f := result.Files[i]
		unsaved := f.Hidden && !r.store.DB.Has(f.Old.ID) // as a database's log is in a preview
		if stats[i].Change = c; !f.Private && !unsaved {
			public, at = append(public, c), append(at, i)
		}
	}
	counted, err := patch.Stats(r.store.DB, public)
	if err != nil {
		r.env.Warnf("cannot count the lines: %v", err)
		return stats
	}
	for i, s := range counted {
		stats[at[i]] = s
	}
	return stats
}

// hasRest counts the closing of an unfinished restore as work to do.
func (r *report) hasRest(result *restore.Result) bool {
	return result.HasRest() || r.store.Unfinished()
}

// explain adds the way on to an error. There is a result whenever paths are in the way.
func (r *report) explain(result *restore.Result, err error) error {
	finish, undo := r.env.Command("restore", "--continue", "--yes"), r.env.Command("restore", "--undo", "--yes")
	if incomplete, ok := errors.AsType[*restore.IncompleteError](err); ok {
		hinted := fail.New("%w", err)
		if len(incomplete.Raced) > 0 {
			words := append([]string{"restore", "--continue", "--yes"}, r.excludeFlags(incomplete.Raced)...)
			hinted = hinted.Hint("to keep that change and finish, run: %s", r.env.Command(words...))
		}
		return hinted.Hint("to finish it, run: %s", finish).Hint("to take it back, run: %s", undo)
	}
	if blocked, ok := errors.AsType[*restore.BlockedError](err); ok {
		hinted := fail.Refused("%w", err)
		for _, note := range blocked.Obstacles[1:min(len(blocked.Obstacles), maxExcludes)] {
			hinted = hinted.Hint("%q %s", note.Path, note.Reason)
		}
		if blocked.Obstacles[0].Reason == plan.Changing {
			hinted = hinted.Hint("let the writer finish, then run the command again")
		}
		if !r.hasRest(result) {
			return hinted
		}
		return hinted.Hint("to restore the rest, run: %s", r.command(r.session, pathsOf(blocked.Obstacles)))
	}
	switch {
	case errors.Is(err, restore.ErrUnfinished):
		return fail.Refused("%w", err).Hint("to finish it, run: %s", finish).Hint("to take it back, run: %s", undo)
	case errors.Is(err, restore.ErrNoUndo), errors.Is(err, restore.ErrNoContinue):
		return fail.New("%w", err).Hint("see what was done with: %s", r.suggest("log"))
	case fail.Code(err) != fail.CodeRefused:
		return err
	case errors.Is(err, context.Canceled):
		return fail.Refused("interrupted; no files were touched")
	case errors.Is(err, object.ErrCorrupt), errors.Is(err, object.ErrMissing):
		return fail.Refused("%w", err).Hint("pick another step, or leave that file out with --exclude PATH")
	case len(fail.Hints(err, r.env.Spell)) == 0:
		return fail.Refused("%w", err).Hint("check the free space and permissions of the project and of %s, then try again", r.store.Dir)
	}
	return err
}
