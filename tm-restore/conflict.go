package main

import (
	"errors"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/linediff"
	"timemachine/internal/base/words"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/revert"
)

type conflictJSON struct {
	timeline.Path
	Step   int              `json:"step"`
	Reason string           `json:"reason"`
	Lines  []linediff.Range `json:"lines,omitempty"`
}

// conflicts refuses a revert of what, which is ID:N, ID:tN or ID:A..B as ref.
func (r *report) conflicts(what, ref string, cause *revert.ConflictError) error {
	conflicts := cause.Conflicts
	err := fail.Refused("cannot %s %s: %s conflicts in %s; no files were touched", r.either("revert", "pick"), what, r.either("later work", "other work"), words.Count(len(conflicts), "file"))
	if session := r.inSession(); session != "" && r.fork == nil && !strings.Contains(what, "session") {
		verb := "is that"
		if history.IsRange(ref) {
			verb = "are those"
		}
		err = err.Hint("%s %s of %s", what, verb, session)
	}
	var paths []string
	var records []conflictJSON
	for i, c := range conflicts {
		paths, records = append(paths, c.Path), append(records, conflictJSON{timeline.NewPath(c.Path), c.Step, c.Reason, c.Lines})
		if i < maxExcludes && r.fork != nil {
			err = err.Hint("%q %s%s", c.Path, c.Reason, atLines(c.Lines))
		} else if i < maxExcludes {
			err = err.Hint("%q %s%s (conflicts with step %d)", c.Path, c.Reason, atLines(c.Lines), c.Step)
		}
	}
	if len(conflicts) > maxExcludes {
		err = err.Hint("--json lists them all")
	} else if cause.HasRest {
		err = err.Hint("to %s the rest, run: %s", r.either("revert", "pick"), r.command(r.session, paths))
	}
	if r.fork != nil {
		err = err.Hint("to keep the fork's approach in place of this one, go back to where they parted: %s", r.suggest("restore", r.brief(r.fork.Parted), "--yes")).
			Hint("then run: %s", r.command(r.session, nil))
	} else if r.picks() {
		last := ref
		if first, end, several := strings.Cut(ref, ".."); several {
			last = first[:strings.Index(first, ":")+1] + end
		}
		err = err.Hint("to take a file whole, and drop the other work on it, see: %s", r.suggest("restore", r.brief(last), "--", r.typed(conflicts[0].Path)))
	} else if i := slices.IndexFunc(conflicts, func(c revert.Conflict) bool { return !c.Ignored }); i >= 0 {
		first, _, _ := strings.Cut(ref, "..")
		err = err.Hint("to drop the later work on a file too, see: %s", r.suggest("restore", r.brief(first)+"^", "--", r.typed(conflicts[i].Path)))
	}
	if i := slices.IndexFunc(conflicts, func(c revert.Conflict) bool { return c.Ignored }); i >= 0 {
		err = err.Hint("to get an ignored file's kept copy, move away what is there now, then see: %s", r.suggest("revert", r.brief(ref), "--", r.typed(conflicts[i].Path)))
	}
	if !r.env.JSON {
		return err
	}
	return errors.Join(err, r.env.PrintJSON(struct {
		Status    string         `json:"status"`
		Session   string         `json:"session"`
		Files     []fileJSON     `json:"files"`
		Conflicts []conflictJSON `json:"conflicts"`
	}{"refused", r.session, []fileJSON{}, records}))
}

func atLines(lines []linediff.Range) string {
	var runs []string
	for _, l := range lines {
		runs = append(runs, l.String())
	}
	switch {
	case len(lines) == 0:
		return ""
	case len(lines) == 1 && lines[0].First == lines[0].Last:
		return ", at line " + runs[0]
	}
	return ", at lines " + inline(runs)
}
