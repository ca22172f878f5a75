package restore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/undo/plan"
)

// bookkeeping is the room left for the trees, the journal and the step.
const bookkeeping = 256 << 10

// look plans from a safety snapshot, and takes that again until it is right about the files at stake.
func (j *job) look(ctx context.Context) error {
	err := j.plan(ctx, nil)
	if object.IsLoss(err) && !j.whole {
		j.whole = true
		err = j.plan(ctx, nil)
	}
	if err != nil {
		return err
	}
	rehash, err := j.misread()
	if err != nil {
		return err
	}
	unsaved, crowded := j.unsaved()
	if rehash = append(rehash, unsaved...); len(rehash) > 0 {
		if err := j.plan(ctx, rehash); err != nil {
			return err
		}
	}
	// The planner has read every file at stake. If the snapshot proves wrong about
	// one, or holds a damaged copy, another reads and stores them anew.
	if suspects := j.Suspects(); len(suspects) > 0 && (len(j.Obstacles) > 0 || j.Apply && !j.holdsDisplaced()) {
		if err := j.plan(ctx, append(rehash, suspects...)); err != nil {
			return err
		}
	}
	j.Kept = slices.DeleteFunc(j.Kept, func(note plan.Note) bool {
		return slices.ContainsFunc(crowded, func(c plan.Note) bool { return snapshot.Within(note.Path, c.Path) })
	})
	j.Obstacles = append(crowded, j.Obstacles...)
	return nil
}

// misread lists the files, among the paths that were given, whose bytes are not the
// snapshot's. A write through mmap can leave a file's times as they were.
func (j *job) misread() (paths []string, err error) {
	if len(j.Paths) == 0 {
		return nil, nil
	}
	err = j.now.Walk(j.Paths, func(path string, f snapshot.File) error {
		if !j.Match(path) {
			return nil
		}
		if e, err := j.tree.StatAndHash(path); err != nil || e.File != f {
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

// unsaved lists the files at stake that a snapshot on a full disk passed over. Where they
// do not all fit, it leaves out the largest folders, and returns those as obstacles.
func (j *job) unsaved() (paths []string, crowded []plan.Note) {
	sizes, total := map[string]int64{}, int64(0)
	for _, note := range j.Kept {
		if note.Reason == plan.Uncaptured(snapshot.DiskFull) {
			e, _ := j.tree.Stat(note.Path) // the next snapshot says what became of it
			sizes[note.Path] = e.Size
			total += e.Size
		}
	}
	free := disk.Free(j.Store.Dir)
	for total > max(0, free-bookkeeping) {
		path, size := heaviest(sizes)
		reason := fmt.Sprintf("holds %s that must be saved first, and the store's disk has %s free", words.Size(size), words.Size(free))
		crowded, total = append(crowded, plan.Note{Path: path, Reason: reason}), total-size
		maps.DeleteFunc(sizes, func(file string, _ int64) bool { return snapshot.Within(file, path) })
	}
	return slices.Sorted(maps.Keys(sizes)), crowded
}

// heaviest finds the largest entry of the root, and goes down for as long as one folder holds nine tenths.
func heaviest(sizes map[string]int64) (path string, size int64) {
	for {
		shares := map[string]int64{}
		for file, n := range sizes {
			if file != path && snapshot.Within(file, path) {
				name, _, deep := strings.Cut(strings.TrimPrefix(file[len(path):], "/"), "/")
				if deep || path == "" {
					shares[snapshot.Join(path, name)] += n
				}
			}
		}
		if len(shares) == 0 {
			return path, size
		}
		next := slices.MaxFunc(slices.Sorted(maps.Keys(shares)), func(a, b string) int { return cmp.Compare(shares[a], shares[b]) })
		if shares[next]*10 < size*9 {
			return path, size
		}
		path, size = next, shares[next]
	}
}
