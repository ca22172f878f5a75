package revert

import (
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// tracker finds the files that one step left, under the names that they have in the draft.
type tracker struct {
	*draft
	step  *timeline.Step
	after *snapshot.Snapshot
	// Both map old names to new, and are filled when first needed.
	recorded, alike map[string]string
}

// find returns c's own path and the zero File if the file is gone.
func (t *tracker) find(c snapshot.Change) (string, snapshot.File, error) {
	is, err := t.files.Lookup(c.Path)
	if err != nil || c.New.IsZero() || is == c.New {
		return c.Path, is, err
	}
	if t.recorded == nil {
		t.recorded = recordedRenames(t.steps, t.step.N)
	}
	moved := t.recorded[c.Path]
	there, err := t.files.Lookup(moved)
	if err != nil {
		return "", is, err
	}
	// After a rename the old name may be another file's. But if both names were
	// in use at the step, as they are now, the rename has been taken out.
	switch rival, err := t.after.Lookup(moved); {
	case err != nil:
		return "", is, err
	case !there.IsZero() && (is.IsZero() || rival.IsZero()):
		return moved, there, nil
	case !is.IsZero():
		return c.Path, is, nil
	}
	if err := t.compare(); err != nil {
		return "", snapshot.File{}, err
	}
	for _, path := range []string{t.alike[c.Path], c.From} {
		if f, err := t.files.Lookup(path); err != nil || !f.IsZero() {
			return path, f, err
		}
	}
	return c.Path, snapshot.File{}, nil
}

// compare finds the renames that no step lists: unrecorded ones, and those that came with an edit.
func (t *tracker) compare() error {
	if t.alike != nil {
		return nil
	}
	changes, err := snapshot.Changes(t.after, t.files)
	if err == nil {
		changes, err = patch.FindRenames(t.Store.DB, changes)
	}
	t.alike = map[string]string{}
	for _, c := range changes {
		if c.From != "" {
			t.alike[c.From] = c.Path
		}
	}
	return err
}

// recordedRenames follows the files of step n through the steps after it.
func recordedRenames(steps []timeline.Step, n int) map[string]string {
	// From a present name to the one at step n; "" for a name whose file has since gone or moved on.
	origins := map[string]string{}
	for i := range steps {
		if steps[i].N <= n {
			continue
		}
		for _, f := range steps[i].Files {
			switch f.Change {
			case "D":
				origins[f.Name()] = ""
			case "R":
				origin, known := origins[f.OldName()]
				if !known {
					origin = f.OldName()
				}
				origins[f.Name()], origins[f.OldName()] = origin, ""
			}
		}
	}
	renames := map[string]string{}
	for name, origin := range origins {
		if origin != "" {
			renames[origin] = name
		}
	}
	return renames
}
