package revert

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/short"
	"timemachine/internal/undo/restore"
)

func newProject(t *testing.T) project {
	dir, p := store.Resolve(short.TempDir(t)), project{T: t}
	p.check(os.Mkdir(dir+"/project", 0o755))
	st, err := store.Create(settings.Settings{Home: dir + "/home", StoreDir: dir + "/store", MaxFileSize: 1 << 20, Timeout: time.Minute}, dir+"/project")
	p.check(err)
	t.Cleanup(func() { _ = st.DB.Close() })
	p.Options = restore.Options{Store: st, Session: timeline.At(st, "s"), Apply: true}
	p.record(timeline.Step{Kind: timeline.Checkpoint})
	return p
}

func (p project) pick(turn int) error {
	_, err := restore.Derive(p.Context(), p.Options, func(now *snapshot.Snapshot) (restore.Derived, error) {
		o, err := Request{Store: p.Store, Session: p.Session, Pick: true}.Point(p.Context(), history.Point{Turn: turn}, now)
		if err != nil {
			return restore.Derived{}, err
		}
		o.Step.Restore = &timeline.Restore{Verb: restore.VerbPick}
		for _, step := range o.Steps {
			o.Step.Restore.Picks = append(o.Step.Restore.Picks, step.Ref())
		}
		return o.Derived, nil
	})
	return err
}

// A pick brings back exactly what an undo took out, and the next undo takes it out again.
func TestPickIsTheOppositeOfUndo(t *testing.T) {
	for seed := range short.Cases[uint64](12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p, r := newProject(t), rand.New(rand.NewPCG(seed, 3))
			var states [2]map[string]string
			for i := range states {
				p.check(os.WriteFile(p.Store.Root+"/turn", fmt.Append(nil, i), 0o644))
				for range 3 {
					for range 4 {
						p.mutate(r)
					}
					p.record(timeline.Step{Kind: timeline.Tool, Tool: "Bash", Turn: i + 1})
				}
				states[i] = p.state()
			}
			for i, act := range []func() error{p.undo, func() error { return p.pick(2) }, p.undo} {
				p.check(act())
				if got := p.state(); !maps.Equal(got, states[i%2]) {
					t.Fatalf("act %d:\n got %q\nwant %q", i, got, states[i%2])
				}
			}
		})
	}
}

// A pick gives the text that git's three-way merge gives, as in a cherry-pick, or conflicts where that does.
func TestPickAgreesWithGit(t *testing.T) {
	for seed := range short.Cases[uint64](12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p, r, dir := newProject(t), rand.New(rand.NewPCG(seed, 4)), t.TempDir()
			for i, name := range []string{"base", "picked", "present"} {
				lines := strings.SplitAfter("a\nb\nc\nd\ne\nf\ng\nh\n", "\n")
				if at := r.IntN(8); i > 0 {
					lines[at] = []string{"", name + "\n", lines[at] + name + "\n"}[r.IntN(3)]
				}
				text := []byte(strings.Join(lines, ""))
				p.check(errors.Join(os.WriteFile(dir+"/"+name, text, 0o644), os.WriteFile(p.Store.Root+"/f", text, 0o644)))
				p.record(timeline.Step{Kind: timeline.Tool, Tool: "Bash", Turn: i + 1})
			}
			before := p.state()["/f"]
			want, gits := exec.CommandContext(t.Context(), "git", "-C", dir, "merge-file", "-p", "present", "base", "picked").Output()
			_, conflict := errors.AsType[*ConflictError](p.pick(2))
			got := p.state()["/f"]
			if _, text, _ := strings.Cut(got, " "); conflict != (gits != nil) || conflict && got != before || !conflict && text != string(want) {
				t.Errorf("got %q, conflict %v; git gives %q, %v", got, conflict, want, gits)
			}
		})
	}
}
