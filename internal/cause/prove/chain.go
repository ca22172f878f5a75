package prove

import (
	"errors"
	"fmt"

	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// link is a state, and how it came from the one before.
type link struct {
	files *snapshot.Snapshot
	name  string
	// step made exactly this change. Without one, unsure lists the steps that may have.
	step   *timeline.Step
	unsure []*timeline.Step
	paths  []string
}

// chain is the distinct states on the way to the bad one, which is last.
type chain []link

// chainOf lays out the states of steps, after good if that is set, each given the check by carry.
func (c *Case) chainOf(good *snapshot.Snapshot, steps []timeline.Step, carry carrier) (chain, error) {
	b := &chainBuilder{carry: carry, places: map[object.ID]int{}}
	if good != nil {
		if err := b.add(good, "the state given as good", nil); err != nil {
			return nil, err
		}
	}
	for i := range steps {
		if err := b.follow(c.DB, &steps[i], c.stepName(&steps[i])); err != nil {
			return nil, err
		}
	}
	err := b.add(c.Bad, "the bad state", nil)
	return b.chain, err
}

func (c *Case) stepName(step *timeline.Step) string {
	if step.Session != c.session() {
		return "step " + step.Ref()
	}
	return fmt.Sprint("step ", step.N)
}

type chainBuilder struct {
	chain  chain
	carry  carrier
	places map[object.ID]int
	last   *snapshot.Snapshot // without what is carried
	unsure []*timeline.Step   // the steps since then whose changes are not known
}

func (b *chainBuilder) follow(db *object.DB, step *timeline.Step, name string) error {
	after, errAfter := snapshot.Load(db, step.Snapshot)
	before, errBefore := snapshot.Load(db, step.Before)
	switch {
	case errAfter != nil || step.Snapshot.IsZero():
		if step.SnapshotError != "" || step.Before != step.Snapshot {
			b.unsure = append(b.unsure, step)
		}
		return nil
	case b.last == nil:
		return b.add(after, name, nil)
	case step.Before == step.Snapshot, step.Snapshot == b.last.ID:
		return nil
	case step.Torn || step.Before.IsZero() || errBefore != nil:
		b.unsure = append(b.unsure, step)
		return b.add(after, name, nil)
	case step.Before == b.last.ID:
		return b.add(after, name, step)
	}
	// The step's snapshots also hold the work of calls that overlapped it, so it
	// contributes its own changes alone and they get a link of their own later.
	own, err := replay(db, b.last, before, after)
	if err == nil && len(b.unsure) == 0 && step.Kind != timeline.Restored {
		return b.add(own, name, step)
	} else if err != nil && !errors.Is(err, errConflict) {
		return err
	}
	if err := b.add(before, "the start of "+name, nil); err != nil {
		return err
	}
	return b.add(after, name, step)
}

// add appends a state. One that was reached before cuts out the detour since.
func (b *chainBuilder) add(state *snapshot.Snapshot, name string, step *timeline.Step) (err error) {
	files := state
	if b.carry != nil {
		if files, err = b.carry(state); err != nil {
			return err
		}
	}
	l := link{files: files, name: name, step: step, unsure: b.unsure}
	b.last, b.unsure = state, nil
	if i, ok := b.places[files.ID]; ok && i < len(b.chain) && b.chain[i].files.ID == files.ID {
		b.chain = b.chain[:i+1]
		return nil
	}
	if len(b.chain) > 0 {
		changes, _, err := snapshot.Compare(b.chain[len(b.chain)-1].files, files)
		if err != nil {
			return err
		}
		for _, c := range changes {
			l.paths = append(l.paths, c.Path)
		}
	}
	b.places[files.ID] = len(b.chain)
	b.chain = append(b.chain, l)
	return nil
}

// steps lists those that may have made the link's changes.
func (l link) steps() []*timeline.Step {
	if l.step != nil {
		return []*timeline.Step{l.step}
	}
	return l.unsure
}

func overlay(state *snapshot.Snapshot, files map[string]snapshot.File) (*snapshot.Snapshot, error) {
	for path, want := range files {
		if is, err := state.Lookup(path); err != nil {
			return nil, err
		} else if is != want {
			return state.With(files)
		}
	}
	return state, nil
}

var errConflict = errors.New("the changes conflict")

// replay makes in onto the changes that lead from one state to another, by three-way merge.
func replay(db *object.DB, onto, from, to *snapshot.Snapshot) (*snapshot.Snapshot, error) {
	if onto.ID == from.ID {
		return to, nil
	}
	changes, _, err := snapshot.Compare(from, to)
	if err != nil {
		return nil, err
	}
	files := map[string]snapshot.File{}
	for _, c := range changes {
		is, err := onto.Lookup(c.Path)
		if err != nil {
			return nil, err
		}
		if files[c.Path] = c.New; is == c.Old || is == c.New {
			continue
		}
		texts, err := readTexts(db, c.Old, is, c.New)
		if err != nil {
			return nil, err
		} else if texts == nil {
			return nil, errConflict
		}
		merged, conflicts := linediff.Merge(texts[0], texts[1], texts[2])
		if len(conflicts) > 0 {
			return nil, errConflict
		}
		if c.Old.Perm != c.New.Perm {
			is = c.New
		}
		if files[c.Path], err = withText(db, is, merged); err != nil {
			return nil, err
		}
	}
	return overlay(onto, files)
}

// maxText is the largest file that is taken apart into lines.
const maxText = 8 << 20

// readTexts returns nil unless each is a text file.
func readTexts(db *object.DB, files ...snapshot.File) (texts [][]byte, err error) {
	for _, f := range files {
		if f.IsZero() || f.Mode == object.Symlink {
			return nil, nil
		}
		if size, err := db.Size(f.ID); err != nil || size > maxText {
			return nil, err
		}
		_, data, err := db.Read(f.ID)
		if err != nil || linediff.IsBinary(data) {
			return nil, err
		}
		texts = append(texts, data)
	}
	return texts, nil
}

// withText stores text and returns f holding it.
func withText(db *object.DB, f snapshot.File, text []byte) (_ snapshot.File, err error) {
	batch := db.NewBatch()
	defer batch.Abort()
	if f.ID, err = batch.Put(object.Blob, text); err != nil {
		return f, err
	}
	return f, batch.Commit()
}
