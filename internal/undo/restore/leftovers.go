package restore

import (
	"context"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Leftover says what a path in Result.Leftovers is, in words that follow its name.
const Leftover = "is a temporary file of a restore that was cut off; no snapshot holds it, so look at it before you delete it"

// sweepStrays deals with the temporary files that are not where the journal put
// them: their folder was moved since, or they are those of a journal that is lost.
func (j *job) sweepStrays() error {
	found, err := j.temporaryFiles(j.now)
	if err != nil || j.cutOff == nil {
		j.Leftovers = found
		return err
	}
	if j.Apply {
		j.Leftovers, err = j.applier(j.cutOff).SweepMoved(found)
		return err
	}
	j.Leftovers = slices.DeleteFunc(found, func(path string) bool { return strings.HasPrefix(snapshot.Base(path), j.cutOff.TempPrefix()) })
	return nil
}

// nothingToContinue names any temporary files, since no snapshot or status ever shows them.
func (j *job) nothingToContinue(ctx context.Context) error {
	const most = 20
	none := fail.New("%w", ErrNoContinue)
	taken, err := j.ledger.Capture(ctx, capture.Options{})
	if err != nil {
		return none
	}
	var found []string
	if now, err := snapshot.Load(j.Store.DB, taken.Snapshot); err == nil {
		found, _ = j.temporaryFiles(now) // the answer is the same without them
	}
	for _, path := range found[:min(len(found), most)] {
		none = none.Hint("%q %s", path, Leftover)
	}
	if len(found) > most {
		none = none.Hint("so are %d more named %s*", len(found)-most, scan.TempPrefix)
	}
	return none
}

// temporaryFiles looks in every folder of a snapshot of the present files.
func (j *job) temporaryFiles(now *snapshot.Snapshot) ([]string, error) {
	nothing, err := snapshot.Load(j.Store.DB, object.ID{})
	if err != nil {
		return nil, err
	}
	_, folders, err := snapshot.Compare(nothing, now)
	dirs := []string{""}
	for _, folder := range folders {
		dirs = append(dirs, folder.Path)
	}
	var found []string
	for _, dir := range dirs {
		names, _ := j.tree.Names(dir) // a folder that is gone or shut has none to show
		for _, name := range names {
			if strings.HasPrefix(name, scan.TempPrefix) {
				found = append(found, snapshot.Join(dir, name))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found), err
}
