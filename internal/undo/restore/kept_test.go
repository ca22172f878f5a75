package restore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
)

// Wherever bringing back kept copies is cut off, it can be finished or taken back, after a
// clean-up too. No snapshot gets the secrets, although one's rule comes back along with it.
func TestKeptCopiesCutOff(t *testing.T) {
	t.Parallel()
	secrets := map[string]string{".env": "secret one", "dev.db": "secret two"}
	for _, undo := range []bool{true, false} {
		for n, reached := int64(1), true; reached; n++ {
			t.Run(fmt.Sprintf("undo %v at %d", undo, n), func(t *testing.T) {
				s := &scene{project: newProject(t)}
				s.put(".gitignore", ".env\n*.db\n")
				want := map[string]keep.Set{}
				for name, content := range secrets {
					s.put(name, content)
					_, err := keep.Storer(s.Store)(strings.NewReader(content), int64(len(content)))
					s.check(err)
					want[name] = keep.Look(s.Store.Root, []string{name}, math.MaxInt64)
				}
				s.target, s.start = s.snap(), s.state()
				s.clear(".env")
				s.put(".gitignore", "*.db\n")
				s.put("dev.db", "secret three")
				s.before = s.state()
				s.settle()

				var writes atomic.Int64
				o := s.Options
				o.Apply, o.intercept = true, func(string, string) error {
					if writes.Add(1) >= n {
						return syscall.ENOSPC
					}
					return nil
				}
				_, err := Derive(context.Background(), o, func(now *snapshot.Snapshot) (Derived, error) {
					base := s.load(s.target)
					was, _ := base.Lookup(".gitignore")
					is, err := now.Lookup(".gitignore")
					replay := plan.Replay{Base: base, Files: []plan.File{{Path: ".gitignore", Old: is, New: was}}}
					for name, set := range want {
						PutBack(s.Store, &replay, now, keep.Look(s.Store.Root, []string{name}, math.MaxInt64), set)
					}
					return Derived{Replay: replay, Step: timeline.Step{Restore: &timeline.Restore{Verb: VerbRevert}}}, err
				})
				reached = writes.Load() >= n
				s.check(keep.Prune(s.Store))
				if s.Store.Unfinished() {
					if _, err := s.restore(s.target); !errors.Is(err, ErrUnfinished) {
						t.Fatalf("another restore took the place of the unfinished one: %v", err)
					}
				}
				s.recover(err, undo)
				for _, content := range []string{"secret one", "secret two", "secret three"} {
					if s.Store.DB.Has(object.Hash(object.Blob, []byte(content))) {
						t.Errorf("%q is in the snapshots' repository", content)
					}
				}
			})
		}
	}
}

// A later step without a copy, or one that only touched the file, does not hide the copy.
func TestKeptBefore(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	look := func(content string) keep.Set {
		p.put(".env", content)
		return keep.Look(p.Store.Root, []string{".env"}, math.MaxInt64)
	}
	first, second, third := look("1"), look("22"), look("333")
	unread := keep.Look(p.Store.Root, []string{".env"}, -1)
	for i, c := range []keep.Change{{Old: first, New: second}, {Old: second, New: third}, {Old: third, New: third}, {Old: unread, New: first}} {
		step := &timeline.Step{Kind: timeline.Tool, IgnoredTotal: 1, IgnoredKept: 1, KeptRecord: strconv.Itoa(i)}
		step.Ignored = []timeline.IgnoredChange{{Path: timeline.NewPath(".env"), Change: "M", Kept: true}}
		p.check(ledger.Write(p.Store, p.Session, func(b *ledger.Book) error { return b.Append(step) }))
		p.check(keep.Record{c}.Save(p.Session.KeptFile(step.KeptRecord)))
	}
	if old, by, err := KeptBefore(p.Store, ".env"); err != nil || by == nil || by.KeptRecord != "1" || old[0].File != second[0].File {
		t.Errorf("got %v from %v, %v; want %v", old, by, err, second)
	}
	if _, by, err := KeptBefore(p.Store, "other"); err != nil || by != nil {
		t.Errorf("a path with no copy has one from %v, %v", by, err)
	}
}
