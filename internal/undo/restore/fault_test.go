package restore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// scene is a project about to be restored, with one change of each kind.
type scene struct {
	*project
	target        *timeline.Step
	start, before map[string]node
}

func newScene(t *testing.T) *scene {
	s := &scene{project: newProject(t)}
	s.put("edited", "old")
	s.put("swapped/in", "was in a folder")
	s.check(os.Chmod(s.path("swapped"), 0o750))
	s.target, s.start = s.snap(), s.state()
	s.put("edited", "new")
	s.put("swapped", "->edited")
	s.put("made/file", "made since")
	s.before = s.state()
	return s
}

// onEachFileSystem runs a test with and without the atomic renames.
func onEachFileSystem(t *testing.T, test func(t *testing.T, base func(verb string) error)) {
	t.Parallel()
	t.Run("atomic", func(t *testing.T) { t.Parallel(); test(t, func(string) error { return nil }) })
	t.Run("fallback", func(t *testing.T) {
		t.Parallel()
		test(t, func(verb string) error {
			if verb == "swap" || verb == "move to" {
				return syscall.EINVAL
			}
			return nil
		})
	})
}

// Each write fails in turn: once, as on a full disk, or along with all later
// ones, which leaves the project as a kill would.
func TestEveryWriteFails(t *testing.T) {
	onEachFileSystem(t, func(t *testing.T, base func(string) error) {
		for _, way := range []struct{ killed, undo bool }{{true, true}, {true, false}, {false, false}} {
			for n, reached := int64(1), true; reached; n++ {
				t.Run(fmt.Sprintf("%+v at %d", way, n), func(t *testing.T) {
					s := newScene(t)
					var writes atomic.Int64
					s.intercept = func(verb, _ string) error {
						if err := base(verb); err != nil {
							return err
						}
						if i := writes.Add(1); i == n || i > n && way.killed {
							return syscall.ENOSPC
						}
						return nil
					}
					_, err := s.restore(s.target)
					s.intercept = func(verb, _ string) error { return base(verb) }
					if reached = writes.Load() >= n; reached == (err == nil) {
						t.Fatalf("the fault was reached: %v; error: %v", reached, err)
					}
					s.recover(err, way.undo)
				})
			}
		}
	})
}

func (s *scene) recover(err error, undo bool) {
	for name, n := range s.state() {
		if !strings.HasPrefix(snapshot.Base(name), scan.TempPrefix) && !n.mode.IsDir() && n != s.start[name] && n != s.before[name] {
			s.Fatalf("%q is neither old nor new: %v", name, n)
		}
	}
	_, incomplete := errors.AsType[*IncompleteError](err)
	if incomplete != s.Store.Unfinished() {
		s.Fatalf("unfinished is %v after: %v", s.Store.Unfinished(), err)
	}
	switch {
	case err != nil && !incomplete:
		if fail.Code(err) != fail.CodeRefused {
			s.Fatalf("neither refused nor unfinished: %v", err)
		}
	case incomplete && undo:
		s.undo()
	default:
		if incomplete {
			s.finish()
		}
		s.want("finished", s.start)
		s.undo()
	}
	s.want("taken back", s.before)
	if s.Store.Unfinished() {
		s.Fatal("the journal is still there")
	}
}

// save replaces a file as an editor does; it cannot if the folder has gone.
func (p *project) save(name, content string) bool {
	temp := p.Store.Root + ".save"
	p.check(os.WriteFile(temp, []byte(content), 0o644))
	return os.Rename(temp, p.path(name)) == nil
}

// An editor saves just before each write in turn. The save stays where it was
// made, and outlives both ways on.
func TestSaveBeforeEveryWrite(t *testing.T) {
	onEachFileSystem(t, func(t *testing.T, base func(string) error) {
		for _, name := range []string{"edited", "made/file", "swapped/in"} {
			for n, reached := int64(1), true; reached; n++ {
				t.Run(fmt.Sprintf("%s at %d", name, n), func(t *testing.T) {
					s := newScene(t)
					var writes atomic.Int64
					var saved atomic.Bool
					s.intercept = func(verb, _ string) error {
						if writes.Add(1) == n {
							saved.Store(s.save(name, "the save"))
						}
						return base(verb)
					}
					_, err := s.restore(s.target)
					if reached = writes.Load() >= n; !saved.Load() {
						s.check(err)
						return
					}
					if got := s.state()[name].content; got != "the save" {
						t.Fatalf("%s holds %q after: %v", name, got, err)
					}
					if s.intercept = nil; !s.Store.Unfinished() {
						return
					}
					if s.finish(); !s.onDisk("the save") && !s.safe("the save") {
						t.Fatal("finishing lost the save")
					}
					if s.undo(); name == "swapped/in" {
						s.want("taken back to before the folder was there", s.before)
					} else if s.state()[name].content != "the save" {
						t.Fatal("undo did not bring the save back")
					}
				})
			}
		}
	})
}

func TestSaveBeforeTheFirstSwapRefuses(t *testing.T) {
	s := newScene(t)
	s.intercept = func(verb, _ string) error {
		if verb == "write" {
			return os.WriteFile(s.path("edited"), []byte("mine"), 0o644)
		}
		return nil
	}
	_, err := s.restore(s.target)
	blocked, ok := errors.AsType[*BlockedError](err)
	if !ok || blocked.Obstacles[0].Path != "edited" || fail.Code(err) != fail.CodeRefused || s.Store.Unfinished() {
		t.Fatalf("got %v", err)
	}
	s.before["edited"] = node{s.before["edited"].mode, "mine"}
	s.want("refused", s.before)
}

// A save is displaced, and the restore is killed before it can put it back.
func TestDisplacedSaveOutlivesAKill(t *testing.T) {
	for _, again := range []bool{false, true} {
		s := newScene(t)
		var killed atomic.Bool
		s.intercept = func(verb, path string) error {
			if killed.Load() {
				return syscall.EIO
			}
			if verb == "swap" && path == "edited" {
				killed.Store(s.save(path, "first save"))
			}
			return nil
		}
		if _, err := s.restore(s.target); err == nil || s.state()["edited"].content != "old" {
			t.Fatalf("the save was not displaced: %v", err)
		}
		want := "first save"
		if again {
			want = "second save"
			s.save("edited", want)
		}
		s.intercept = nil
		s.undo()
		for name := range s.state() {
			if strings.HasPrefix(name, scan.TempPrefix) {
				t.Errorf("%s is left", name)
			}
		}
		if got := s.state()["edited"].content; got != want || !s.onDisk("first save") {
			t.Errorf("edited holds %q, want %q and the first save kept: %v", got, want, s.state())
		}
	}
}

// A folder is swapped for a link to the outside after the plan was made.
func TestParentBecomesASymlink(t *testing.T) {
	s := newScene(t)
	outside := s.Store.Root + "-outside"
	s.intercept = func(verb, path string) error {
		if verb == "set aside" && path == "made/file" {
			return errors.Join(os.Rename(s.path("made"), outside), os.Symlink(outside, s.path("made")))
		}
		return nil
	}
	if _, err := s.restore(s.target); err == nil {
		t.Error("the restore claims to be whole")
	}
	if data, err := os.ReadFile(outside + "/file"); string(data) != "made since" {
		t.Errorf("the file outside holds %q: %v", data, err)
	}
}

func TestKilledAfterItsStep(t *testing.T) {
	s := newScene(t)
	result, err := s.restore(s.target)
	s.check(err)
	s.check(os.Link(s.Session.JournalFile(result.Step.Restore.Journal), s.Store.JournalFile()))
	size := s.Session.Size()
	if s.finish(); s.Store.Unfinished() || s.Session.Size() != size {
		t.Error("finishing must only remove the journal")
	}
	s.undo()
	s.want("taken back", s.before)
}

func TestCutOffChangesAreNotTheUsers(t *testing.T) {
	s := newScene(t)
	s.intercept = func(verb, _ string) error {
		if verb == "swap" {
			return syscall.EIO
		}
		return nil
	}
	if _, err := s.restore(s.target); err == nil {
		t.Fatal("no error")
	}
	s.intercept = nil
	s.put("later", "mine")
	s.finish()
	steps, err := s.Session.Tail(3, nil)
	s.check(err)
	var got []string
	for _, step := range steps {
		got = append(got, fmt.Sprint(step.Kind, " ", step.Status, " ", step.FilesTotal))
	}
	if want := "restore interrupted 2, external ok 1, restore ok 2"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A folder is renamed after the kill, with temporary files in it.
func TestTemporaryFilesInAMovedFolder(t *testing.T) {
	for name, goOn := range map[string]func(context.Context, Options) (*Result, error){"continue": Continue, "undo": Undo} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.put("dir/a", "old a")
			p.put("dir/b", "old b")
			target := p.snap()
			p.put("dir/a", "new a")
			p.put("dir/b", "new b")
			var killed atomic.Bool
			p.intercept = func(verb, path string) error {
				if killed.Load() {
					return syscall.EIO
				}
				if verb == "swap" {
					killed.Store(p.save(path, "the save"))
				}
				return nil
			}
			if _, err := p.restore(target); err == nil {
				t.Fatal("no error")
			}
			p.intercept = nil
			p.check(os.Rename(p.path("dir"), p.path("moved")))
			p.settle()
			result, err := goOn(t.Context(), p.Options)
			p.check(err)
			var left []string
			for name := range p.state() {
				if strings.HasPrefix(snapshot.Base(name), scan.TempPrefix) {
					left = append(left, name)
				}
			}
			if len(left) != 1 || !slices.Equal(left, result.Leftovers) || p.state()[left[0]].content != "the save" {
				t.Errorf("%q are left and %q were named; want only the displaced save", left, result.Leftovers)
			}
		})
	}
}
