package snapshot_test

import (
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

func TestReadingAgreesWithTheDisk(t *testing.T) {
	eachPair(t, func(p *project, _, snap *snapshot.Snapshot, _, disk contents) {
		if got := p.files(snap); !maps.Equal(got, disk.files) {
			p.Fatalf("walked %v\nwant %v", got, disk.files)
		}
		for _, path := range slices.AppendSeq(slices.AppendSeq([]string{p.randomPath()}, maps.Keys(disk.files)), maps.Keys(disk.dirs)) {
			if f, err := snap.Lookup(path); err != nil || f != disk.files[path] {
				p.Fatalf("file %q: %+v, %v; want %+v", path, f, err, disk.files[path])
			}
			if dir, err := snap.Folder(path); err != nil || dir != disk.dirs[path] {
				p.Fatalf("folder %q: %+v, %v; want %+v", path, dir, err, disk.dirs[path])
			}
		}
		want := maps.Clone(disk.files)
		maps.DeleteFunc(want, func(path string, _ snapshot.File) bool { return !strings.HasPrefix(path+"/", "a/a/") })
		if got := p.files(snap, "a/a"); !maps.Equal(got, want) {
			p.Fatalf("walked %v in a/a\nwant %v", got, want)
		}
	})
}

func TestLoadBesideAgreesWithLoad(t *testing.T) {
	eachPair(t, func(p *project, from, to *snapshot.Snapshot, _, disk contents) {
		empty, err := snapshot.Load(p.db, object.ID{})
		p.must(err)
		beside, err := snapshot.LoadBeside(p.db, to.ID, []*snapshot.Snapshot{empty, from})
		p.must(err)
		if got := p.files(beside); !maps.Equal(got, disk.files) || !reflect.DeepEqual(beside.Manifest(), to.Manifest()) {
			p.Fatalf("files %v with %+v\nwant  %v with %+v", got, beside.Manifest(), disk.files, to.Manifest())
		}
		if shared := beside.Manifest() == from.Manifest(); shared != from.SameManifest(to) {
			p.Fatalf("manifest shared: %v", shared)
		}
	})
}

// differences lists the keys whose values differ, in order.
func differences[V comparable](a, b map[string]V) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(path string) bool { return a[path] == b[path] })
}

func TestCompareAgreesWithTheDisk(t *testing.T) {
	eachPair(t, func(p *project, from, to *snapshot.Snapshot, was, is contents) {
		for range 2 {
			var wantFiles []snapshot.Change
			for _, path := range differences(was.files, is.files) {
				wantFiles = append(wantFiles, snapshot.Change{Path: path, Old: was.files[path], New: is.files[path]})
			}
			var wantDirs []snapshot.DirChange
			for _, path := range differences(was.dirs, is.dirs) {
				wantDirs = append(wantDirs, snapshot.DirChange{Path: path, Old: was.dirs[path], New: is.dirs[path]})
			}
			files, dirs, err := snapshot.Compare(from, to)
			if err != nil || !slices.Equal(files, wantFiles) || !slices.Equal(dirs, wantDirs) {
				p.Fatalf("%v\nfiles %v\nwant  %v\nfolders %v\nwant    %v", err, files, wantFiles, dirs, wantDirs)
			}
			from, to, was, is = to, from, is, was
		}
	})
}

func TestWithReplacesOnlyTheFilesGiven(t *testing.T) {
	eachPair(t, func(p *project, from, _ *snapshot.Snapshot, was, is contents) {
		edits, want := map[string]snapshot.File{}, maps.Clone(was.files)
		for _, path := range differences(was.files, is.files) {
			if p.IntN(3) == 0 {
				continue
			}
			edits[path] = is.files[path]
			delete(want, path)
			if f, ok := is.files[path]; ok {
				maps.DeleteFunc(want, func(other string, _ snapshot.File) bool {
					return snapshot.Within(other, path) || snapshot.Within(path, other)
				})
				want[path] = f
			}
		}
		mixed, err := from.With(edits)
		p.must(err)
		if got := p.files(mixed); !maps.Equal(got, want) {
			p.Fatalf("with %v\ngot  %v\nwant %v", edits, got, want)
		}
		for path := range want {
			for dir := snapshot.Parent(path); dir != ""; dir = snapshot.Parent(dir) {
				got, err := mixed.Folder(dir)
				if old := was.dirs[dir]; err != nil || !got.Exists || got.Holds != snapshot.Files || old.Exists && got.Perm != old.Perm {
					p.Fatalf("folder %q is %+v, %v; was %+v", dir, got, err, old)
				}
			}
			if got, _ := mixed.Folder(path); got.Exists {
				p.Fatalf("%q is both a file and a folder", path)
			}
		}
	})
}

// An edit must not leave a remainder for which somebody else gets the blame.
func TestWithAllChangesLeavesNoDifference(t *testing.T) {
	p := newProject(t, 0)
	p.write("a", "1")
	p.write("emptied/deep/b", "2")
	p.write("was-large", strings.Repeat("x", 200))
	p.must(os.Mkdir(p.path("filled"), 0o700))
	from, was := p.take(), p.onDisk()
	p.must(os.Remove(p.path("emptied/deep/b")))
	p.write("filled/new/c", "3")
	p.write("was-large", "4")
	to, is := p.take(), p.onDisk()
	edits := map[string]snapshot.File{}
	for _, path := range differences(was.files, is.files) {
		edits[path] = is.files[path]
	}
	mixed, err := from.With(edits)
	p.must(err)
	files, _, err := snapshot.Compare(mixed, to)
	if err != nil || len(files) > 0 || mixed.Tree != to.Tree || len(mixed.Manifest().Skipped) > 0 {
		t.Errorf("left %v, %v, %+v", files, err, mixed.Manifest())
	}
	if dir, _ := mixed.Folder("filled"); dir != is.dirs["filled"] {
		t.Errorf("filled is %+v", dir)
	}
}

func TestWithAFileWhereThereWereSkips(t *testing.T) {
	p := newProject(t, 0)
	p.write("small", "1")
	p.write("d/large", strings.Repeat("x", 200))
	p.write("e", strings.Repeat("x", 200))
	snap := p.take()
	f, _ := snap.Lookup("small")
	mixed, err := snap.With(map[string]snapshot.File{"d": f})
	p.must(err)
	if skipped := mixed.Manifest().Skipped; !maps.Equal(skipped, snapshot.ByName[string]{"e": snapshot.TooLarge}) {
		t.Errorf("skipped %q", skipped)
	}
}

func TestWithAFolderDoesNotTakeTheModeOfTheFileItDisplaces(t *testing.T) {
	p := newProject(t, 0)
	for _, name := range []string{"a", "b", "key"} {
		p.write(name, name)
	}
	p.must(os.Chmod(p.path("key"), 0o400))
	snap := p.take()
	f, _ := snap.Lookup("a")
	mixed, err := snap.With(map[string]snapshot.File{"key/x": f})
	p.must(err)
	if dir, err := mixed.Folder("key"); err != nil || dir != p.onDisk().dirs[""] {
		t.Errorf("%+v, %v", dir, err)
	}
}

func TestCoverage(t *testing.T) {
	p := newProject(t, 0)
	p.write(".gitignore", "*.log\nout/\n")
	p.write("d/.gitignore", "!keep.log\n")
	p.write("d/.tmignore", "own\n")
	p.write("hidden/.gitignore", "*\n")
	p.write("large", strings.Repeat("x", 200))
	p.write("long/.gitignore", "secret\n"+strings.Repeat("#", 200))
	snap := p.take()
	for path, want := range map[string]string{
		"new": "", "new/deep/file": "", "out": "", "d/keep.log": "", "own": "", "long/other": "",
		"a.log": snapshot.Ignored, "out/x/y": snapshot.Ignored, "d/own": snapshot.Ignored, "hidden/x": snapshot.Ignored,
		"long/secret": snapshot.Ignored, "d/node_modules/x": snapshot.Ignored,
		"large": snapshot.TooLarge, "large/x": snapshot.TooLarge, "d/.git/config": snapshot.GitName,
	} {
		if got, err := snap.Coverage().Gap(path, false); err != nil || got != want {
			t.Errorf("%s: %q, %v; want %q", path, got, err, want)
		}
	}
	if dir, err := snap.Folder("hidden"); err != nil || dir.Holds != snapshot.Others {
		t.Errorf("a folder of ignored files is %+v, %v", dir, err)
	}
}

func TestChangesPairsRenames(t *testing.T) {
	p := newProject(t, 0)
	for name, text := range map[string]string{"a/x": "same", "a/y": "same", "a/empty": "", "edited": "1", "old": "moved"} {
		p.write(name, text)
	}
	from := p.take()
	p.must(os.Rename(p.path("a"), p.path("b")))
	p.must(os.Rename(p.path("b/x"), p.path("b/z")))
	p.must(os.Rename(p.path("old"), p.path("new")))
	p.write("edited", "2")
	changes, err := snapshot.Changes(from, p.take())
	p.must(err)
	var got []string
	for _, c := range changes {
		got = append(got, strings.TrimSpace(c.Letter()+" "+c.Path+" "+c.From))
	}
	if want := []string{"D a/empty", "A b/empty", "R b/y a/y", "R b/z a/x", "M edited", "R new old"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestZeroSnapshotIsEmpty(t *testing.T) {
	p := newProject(t, 0)
	p.write("d/a", "1")
	zero, err := snapshot.Load(p.db, object.ID{})
	p.must(err)
	changes, err := snapshot.Changes(zero, p.take())
	if err != nil || len(changes) != 1 || changes[0].Letter() != "A" || len(p.files(zero)) > 0 {
		t.Errorf("%v, %v", changes, err)
	}
	if ids, err := zero.Objects([]string{"d/a"}); err != nil || len(ids) > 0 {
		t.Errorf("it needs %v, %v", ids, err)
	}
}

func TestObjectsSufficeToReachAPath(t *testing.T) {
	p := newProject(t, 0)
	p.write("d/e/a", "1")
	p.write("other/b", "2")
	snap := p.take()
	ids, err := snap.Objects([]string{"d/e/a", "missing/x"})
	p.must(err)
	copied := newProject(t, 0).db
	batch := copied.NewBatch()
	for _, id := range ids {
		kind, data, err := p.db.Read(id)
		p.must(err)
		_, err = batch.Put(kind, data)
		p.must(err)
	}
	p.must(batch.Commit())
	partial, err := snapshot.Load(copied, snap.ID)
	p.must(err)
	if f, err := partial.Lookup("d/e/a"); err != nil || f.IsZero() {
		t.Errorf("%+v, %v", f, err)
	}
	if _, err := partial.Lookup("other/b"); err == nil {
		t.Error("an unrelated tree was listed")
	}
}

func TestAStoredRuleFileThatIsIllegibleVouchesForNoAbsence(t *testing.T) {
	p := newProject(t, 0)
	p.write("d/rules", "a\nk\x00e\x00y\x00\r\x00\n\x00")
	snap := p.take()
	rules, err := snap.Lookup("d/rules")
	p.must(err)
	snap, err = snap.With(map[string]snapshot.File{"d/.tmignore": rules})
	p.must(err)
	for path, want := range map[string]string{"d/key": snapshot.Ignored, "d/e/key": snapshot.Ignored, "key": ""} {
		if got, err := snap.Coverage().Gap(path, false); err != nil || got != want {
			t.Errorf("%s: %q, %v; want %q", path, got, err, want)
		}
	}
}
