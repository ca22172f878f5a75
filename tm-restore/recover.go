package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/vcs"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/term"
	"timemachine/internal/undo/lost"
	"timemachine/internal/undo/restore"
)

type recoverCommand struct {
	Paths   []string `arg:"" name:"path" placeholder:"PATH" complete:"gone" help:"A file or folder that is gone, or an ignored file that the agent changed."`
	Yes     bool     `short:"y" help:"Change the files; without it, only show what would change."`
	Exclude []string `placeholder:"PATH" sep:"none" help:"Leave this file or folder as it is; may be repeated."`
}

func (*recoverCommand) Help() string {
	return `What comes back is the last version that was recorded. An ignored file needs a kept copy.

Examples:
	tm recover NOTES.md        say which step deleted it
	tm recover NOTES.md --yes  bring it back
	tm recover src             everything that was deleted from src`
}

func (c *recoverCommand) Run(env *cli.Env) error {
	h, o, out, err := open(env, c.Yes, c.Exclude)
	if err != nil {
		return err
	}
	paths, err := env.Paths(h.Store, c.Paths)
	if err != nil {
		return err
	}
	// What comes back is the same whichever session gets the step.
	out.words, out.live = []string{restore.VerbRecover}, nil
	for _, path := range c.Paths {
		out.words = append(out.words, excludeFlag(path)[1])
	}
	ctx, stop := interruptible()
	defer stop()
	var cause error
	result, err := restore.Derive(ctx, o, func(now *snapshot.Snapshot) (restore.Derived, error) {
		if out.lost, cause = out.findLost(now, paths); cause != nil {
			return restore.Derived{}, cause
		}
		goal, err := lost.Goal(h.Store, now, out.lost)
		goal.Step = timeline.Step{Target: "recover " + inline(named(paths)), Restore: &timeline.Restore{Verb: restore.VerbRecover, Partial: true}}
		for _, f := range out.lost {
			if from := goal.Step.Restore.From; f.Recorded() && !f.Ignored && !slices.Contains(from, f.Version) {
				goal.Step.Restore.From = append(from, f.Version)
			}
		}
		return goal, err
	})
	if cause != nil {
		return cause
	}
	if result != nil {
		result.Unmatched = slices.DeleteFunc(result.Unmatched, func(path string) bool {
			return slices.ContainsFunc(out.lost, func(f *lost.File) bool { return snapshot.Within(f.Path, path) })
		})
		out.lost = slices.DeleteFunc(out.lost, func(f *lost.File) bool { return !o.Match(f.Path) })
	}
	if slices.ContainsFunc(out.lost, func(f *lost.File) bool { return f.Ignored && !f.Recorded() }) {
		out.remark = "For the ignored files with no copy, " + out.aboutCopies()
	}
	if err := out.show(result, err); err != nil || !result.Empty() || len(result.Kept) == 0 {
		return err
	}
	return fail.Status(fail.CodeFailed)
}

func named(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, cmp.Or(path, "."))
	}
	return names
}

// findLost fails unless each of the paths has something to bring back.
func (r *report) findLost(now *snapshot.Snapshot, paths []string) (all []*lost.File, err error) {
	for _, path := range paths {
		files, err := lost.Find(r.store, now, path)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(files, (*lost.File).Recorded) {
			return nil, r.nothingFor(now, path, files)
		}
		all = append(all, files...)
	}
	slices.SortStableFunc(all, func(a, b *lost.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(all, func(a, b *lost.File) bool { return a.Path == b.Path }), nil
}

// nothingFor says why a path cannot be recovered. The files are those known to be gone from it.
func (r *report) nothingFor(now *snapshot.Snapshot, path string, files []*lost.File) error {
	info, statErr := os.Lstat(filepath.Join(r.store.Root, path))
	there := statErr == nil
	gap, err := now.Coverage().Gap(path, there && info.IsDir())
	switch {
	case err != nil:
		return err
	case len(files) > 0 && files[0].Ignored:
		return fail.New("%q %s; it is ignored, and has no kept copy", files[0].Path, r.fate(files[0])).Hint("%s", r.aboutCopies())
	case len(files) > 0:
		return fail.New("%q %s; the snapshots that held it have expired or are damaged", files[0].Path, r.fate(files[0])).Hint("check the store with: %s", fail.TM("verify"))
	case gap == snapshot.Ignored && there:
		return fail.New("%q is not gone; it is ignored, and has no kept copy from before a change", path).Hint("%s", r.aboutCopies())
	case gap == snapshot.Ignored:
		return fail.New("%q is ignored, and has no kept copy", path).Hint("%s", r.aboutCopies())
	case there && (gap != "" || vcs.Within(path)):
		return fail.New("%q is not gone, and no snapshot holds it", path).Hint("see what is not covered with: %s", fail.TM("status"))
	case there && info.IsDir():
		return fail.New("%q is not gone, and no recorded file was deleted from it", cmp.Or(path, ".")).Hint("for an earlier state of it, see: %s", fail.TM("restore", "N", "--", r.typed(path)))
	case there:
		return fail.New("%q is not gone", path).Hint("for an earlier version, see: %s", fail.TM("restore", "N", "--", r.typed(path)))
	}
	return fail.New("no snapshot of any session holds %q", path).
		Hint("paths are literal, and relative to the current folder").Hint("see what is not covered with: %s", fail.TM("status"))
}

func (r *report) aboutCopies() string {
	if size := r.store.Settings.KeepIgnored; size > 0 {
		return fmt.Sprintf("keepIgnored copies files of up to %s, before each call; see which it leaves out with: %s", words.Size(size), r.env.Command("status"))
	}
	return "turn on keepIgnored to have copies from now on: " + r.env.Command("install", "--keep-ignored")
}

// fate says what became of a file, as the rest of a sentence that begins with its name.
func (r *report) fate(f *lost.File) string {
	what := "was deleted"
	if f.Changed {
		what = "was changed"
	} else if f.RenamedTo != "" {
		what = fmt.Sprintf("was renamed to %q", f.RenamedTo)
	}
	if f.By == nil {
		return what + ", and no step has seen it go"
	}
	at := f.By.Time.Local().Format(time.DateTime)
	switch step := r.inWords(f.By.Ref()); {
	case f.By.Kind == timeline.Baseline:
		return fmt.Sprintf("%s before session %s began (%s)", what, history.Brief(r.store, f.By.Session), at)
	case f.By.Finds():
		return fmt.Sprintf("%s between calls, as %s found (%s)", what, step, at)
	case f.Changed:
		return fmt.Sprintf("was last changed or deleted by %s (%s, %s)", step, doing(f.By), at)
	default:
		return fmt.Sprintf("%s by %s (%s, %s)", what, step, doing(f.By), at)
	}
}

func doing(step *timeline.Step) string {
	return term.Fit(strings.TrimSpace(step.Tool+" "+step.Target), maxPathWidth)
}

// inWords spells out ID:N.
func (r *report) inWords(ref string) string {
	id, n, _ := strings.Cut(ref, ":")
	return "step " + n + " of session " + history.Brief(r.store, id)
}

// lostLines tells what became of the files, once for all that went together.
func (r *report) lostLines() (lines []string) {
	type story struct {
		by              *timeline.Step
		version         string
		renamed, copied bool
	}
	var order []story
	groups := map[story][]*lost.File{}
	for _, f := range r.lost {
		key := story{f.By, f.Version, f.RenamedTo != "", f.Recorded()}
		if groups[key] = append(groups[key], f); len(groups[key]) == 1 {
			order = append(order, key)
		}
	}
	shown, rest := r.limit(len(order))
	for _, key := range order[:shown] {
		f := groups[key][0]
		line := fmt.Sprintf("%q %s", f.Path, r.fate(f))
		if more := len(groups[key]) - 1; more > 0 {
			line += ", along with " + words.Count(more, "more file")
		}
		switch ref, before := strings.CutSuffix(f.Version, "^"); {
		case !f.Recorded(), before && f.By != nil && ref == f.By.Ref():
		case f.Version == "":
			line += ". Its newest kept copy is from before the last call"
		case before:
			line += ". Its last recorded version is from before " + r.inWords(ref)
		default:
			line += ". Its last recorded version is from " + r.inWords(ref)
		}
		lines = append(lines, line+".")
	}
	if rest != "" {
		lines = append(lines, strings.TrimSpace(rest))
	}
	return lines
}

type lostJSON struct {
	timeline.Path
	Session   string        `json:"session,omitempty"`
	Step      *int          `json:"step,omitempty"`
	Kind      timeline.Kind `json:"kind,omitempty"`
	RenamedTo string        `json:"renamed_to,omitempty"`
	Version   string        `json:"version,omitempty"`
}

func (r *report) lostJSON() (list []lostJSON) {
	for _, f := range r.lost {
		record := lostJSON{Path: timeline.NewPath(f.Path), RenamedTo: f.RenamedTo, Version: f.Version}
		if f.By != nil {
			record.Session, record.Step, record.Kind = f.By.Session, &f.By.N, f.By.Kind
		}
		list = append(list, record)
	}
	return list
}
