package stresstest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Eight agents write files of their own while the rest of the project goes back and forth.
func TestEightRecordersBesideARestore(t *testing.T) {
	t.Parallel()
	const agents, calls, restores = 8, 12, 6
	p := newProject(t)
	p.write(p.Project, early)
	p.put("work", folder(0o755))
	p.call("edit", func() {
		for _, path := range []string{"edited", "swapped", "turned"} {
			p.put(path, late[path])
		}
	})
	want := p.files()
	p.age()

	var group sync.WaitGroup
	expect := func(what string, o outcome) {
		if o.code != 0 {
			t.Errorf("%s: %v", what, o)
		}
	}
	// Each keeps calling until the last restore is over, so that every restore has company.
	over, made := make(chan struct{}), make([][]string, agents)
	for agent := range agents {
		group.Go(func() {
			for call := 0; call < calls || !closed(over); call++ {
				name := fmt.Sprintf("work/%d-%d", agent, call)
				expect(name, run(p.hook(callBegins, name, name)))
				// Written in place, the file could be caught empty by a safety snapshot, and be in two steps.
				whole := filepath.Join(p.Work, fmt.Sprint("whole", agent))
				if err := errors.Join(os.WriteFile(whole, []byte(name), 0o644), os.Rename(whole, p.path(name))); err != nil {
					t.Error(err)
				}
				expect(name, run(p.hook(callEnds, name, name)))
				made[agent] = append(made[agent], name)
			}
		})
	}
	for i := range restores {
		expect("restore", run(p.Command("tm-restore", fmt.Sprint(i%2), "--yes", "--exclude", "work")))
	}
	close(over)
	group.Wait()

	steps, byCall, added, restored := p.sound(), map[string]step{}, map[string][]step{}, 0
	for _, s := range steps {
		byCall[s.CallID] = s
		if s.Kind == "restore" {
			restored++
		}
		for _, f := range s.Files {
			added[f.Path] = append(added[f.Path], s)
		}
	}
	if restored != restores {
		t.Errorf("%d restore steps, want %d", restored, restores)
	}
	for _, name := range slices.Concat(made...) {
		want[name] = file(name)
		if byCall[name].Status != "ok" || len(added[name]) != 1 {
			t.Fatalf("the call for %s is %+v, and the file is in %+v", name, byCall[name], added[name])
		}
		// A safety snapshot cannot wait for a call to end, so it takes the file, and says that it is unsure whose it is.
		if s := added[name][0]; s.CallID != name && (s.Kind != "external" || !s.Approximate) {
			t.Errorf("%s went to %+v", name, s)
		}
	}
	p.want("at the end", want)
	p.holds(steps[len(steps)-1].Snapshot, want)
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
