package blame

import (
	"bytes"
	"errors"
	"regexp"
	"time"

	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// The search for the step that took lines away ends after this many steps, or this many that may have.
const (
	maxPassed = 500
	maxTried  = 32
)

var shelvingCommand = regexp.MustCompile(`\bgit\b.*\b(stash|checkout|switch|restore|reset|rebase)\b`)

// shelves reports whether a step may only have put lines aside or fetched them back, as git
// stash and git checkout do. Of a change that no call made, nothing says otherwise.
func shelves(step *timeline.Step) bool {
	return step == nil || step.Finds() || len(step.Moves) > 0 || shelvingCommand.MatchString(step.Command)
}

// sendBack hands the lines that t's version has gained to the earlier versions from which they
// were put aside. The search begins at index.
func (w *walk) sendBack(t *trail, lacking *version, index int) error {
	gained := surplus(t.data, lacking.data)
	for p, tried := (place{t.changes, index}), 0; len(t.claims) > 0 && tried < maxTried && p.index < index+maxPassed; p.index++ {
		step := p.step()
		if step == nil {
			break
		}
		if !shelves(step) || step.Kind != timeline.Baseline && !touches(step, t.path) {
			continue
		}
		was := step.Before
		if earlier := p.at(p.index + 1); earlier != nil && step.Finds() && earlier.Session != step.Session {
			was = earlier.Snapshot
		}
		before, beforeErr := w.versions.read(address{was, t.path})
		after, afterErr := w.versions.read(address{step.Snapshot, t.path})
		if err := errors.Join(beforeErr, afterErr); errors.Is(err, object.ErrMissing) {
			continue
		} else if err != nil {
			return err
		}
		if before.blob == after.blob {
			continue
		}
		// A brace or a blank line that is typed again is not the return of what was taken.
		if tried++; before.blob == t.blob || mostlyAmong(surplus(before.data, after.data), gained) {
			w.divert(t, before, place{p.changes, p.index + 1})
		}
	}
	return nil
}

// surplus counts the lines that a has more often than b, but for blank ones.
func surplus(a, b []byte) map[string]int {
	head, tail := sharedEnds(a, b)
	counts := map[string]int{}
	for line := range bytes.Lines(a[head : len(a)-tail]) {
		if len(bytes.TrimSpace(line)) > 0 {
			counts[string(line)]++
		}
	}
	for line := range bytes.Lines(b[head : len(b)-tail]) {
		if counts[string(line)] > 0 {
			counts[string(line)]--
		}
	}
	return counts
}

func mostlyAmong(taken, gained map[string]int) bool {
	all, back := 0, 0
	for line, n := range taken {
		all, back = all+n, back+min(n, gained[line])
	}
	return back > 0 && 2*back >= all
}

// sendAside hands another session the lines that it wrote while step, which found them too, was running.
func (w *walk) sendAside(t *trail, step *timeline.Step) error {
	began := step.Time.Add(-time.Duration(step.DurationMS)*time.Millisecond - time.Second)
	for p := (place{t.changes, t.index + 1}); p.step() != nil && p.step().Session != step.Session && p.step().Time.After(began); p.index++ {
		if other := p.step(); !other.Finds() && touches(other, t.path) {
			theirs, err := w.versions.read(address{other.Snapshot, t.path})
			if err == nil {
				w.divert(t, theirs, p)
			}
			return err
		}
	}
	return nil
}
