package stresstest

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var (
	sound  = tree{"top": file("1"), "a": folder(0o750), "a/x": file("x1"), "b": folder(0o755), "b/y": file("y1")}
	latest = tree{"top": file("2"), "a": folder(0o755), "a/x": file("x2"), "a/z": file("z"), "b": folder(0o755), "b/y": file("y2")}
)

var harms = []struct {
	name string
	do   func(path string) error
}{
	{"deleted", os.Remove},
	{"empty", func(path string) error { return os.WriteFile(path, nil, 0o600) }},
	{"corrupt", func(path string) error { return os.WriteFile(path, []byte("not an object"), 0o600) }},
}

// harm damages the loose object that git knows by this name.
func (p *project) harm(name string, do func(string) error) {
	id := strings.TrimSpace(p.must(p.shadow("rev-parse", name)).stdout)
	path := filepath.Join(p.Store(p.Project), "shadow.git", "objects", id[:2], id[2:])
	p.check(os.Chmod(path, 0o600))
	p.check(do(path))
}

// Each object of the latest snapshot is damaged in each way, with each kind of cache.
// The verbs take turns at being the first to meet it. Without -full, a sample is.
func TestDamageToOldDataStopsNothing(t *testing.T) {
	t.Parallel()
	verbs := []func(*project){
		func(p *project) {
			p.call("first", func() { p.put("a/x", file("edited")) })
			if s := p.last(); s.Snapshot == "" || s.Before == s.Snapshot {
				p.failf("the call was recorded as %+v", s)
			}
		},
		func(p *project) { p.put("a/x", file("edited")) },
		func(p *project) { p.restore("0", sound) },
		func(p *project) {
			p.must(p.Command("tm-gc", "verify", "--repair"))
			p.exports("1", latest)
		},
	}
	for o, object := range []string{"", "^{tree}", ":a", ":b", ":a/z", "^", "^^{tree}", "^:manifest.json"} {
		for c, cache := range []string{"index", "watcher", "none"} {
			for v, verb := range verbs {
				for h, harm := range harms {
					if v != (o+c+h)%len(verbs) || !*full && (c != o%3 || h != o/3) {
						continue
					}
					t.Run(fmt.Sprint(harm.name, " S", object, " with ", cache, " and verb ", v), func(t *testing.T) {
						t.Parallel()
						p := newProject(t)
						p.env = []string{fmt.Sprint("TM_WATCH=", cache == "watcher")}
						p.write(p.Project, sound)
						p.call("edit", func() { p.write(p.Project, latest) })
						p.harm(p.steps()[1].Snapshot+object, harm.do)
						if cache == "none" {
							p.check(os.RemoveAll(filepath.Join(p.Store(p.Project), "cache")))
						}
						verb(p)
						p.must(p.Command("tm-snap"))
						p.exports(fmt.Sprint(p.last().N), p.files())
						p.recordsOn("a/next")
						p.restore("0", sound)
					})
				}
			}
		}
	}
}

func TestAnUnusableJournalShutsNobodyOut(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.env = []string{"TM_WATCH=false"}
	p.write(p.Project, sound)
	p.call("edit", func() { p.write(p.Project, latest) })
	third := maps.Clone(latest)
	third["top"] = file("3")
	p.call("again", func() { p.write(p.Project, third) })
	p.age()
	steps, journal := p.steps(), filepath.Join(p.Store(p.Project), "restore.json")
	var putBack func()
	p.observe(p.Command("tm-restore", "0", "--yes"), func(call, _ string) {
		if call == "rename2" && putBack == nil && p.files()["a/x"] == sound["a/x"] {
			putBack = p.save()
		}
	})
	refused := func(cmd *exec.Cmd) {
		if o := run(cmd); o.code == 0 || !strings.Contains(o.stderr, "hint") {
			p.failf("%q: %v", cmd.Args, o)
		}
	}
	for name, harm := range map[string]func(){
		"an empty journal": func() {
			p.check(os.Truncate(journal, 0))
			refused(p.Command("tm-restore", "--undo", "--yes"))
			refused(p.Command("tm-restore", "--continue", "--yes"))
		},
		"a lost file of the goal": func() {
			p.harm(steps[0].Snapshot+":top", os.Remove)
			for path := range p.files() {
				if isStaged(path) {
					p.check(os.Remove(p.path(path)))
				}
			}
			refused(p.Command("tm-restore", "--continue", "--yes"))
		},
		"lost snapshots": func() {
			p.harm(steps[0].Snapshot, os.Remove)
			p.harm(steps[2].Snapshot, os.Remove)
			p.restore("--continue", sound)
			p.restore("--undo", third)
		},
	} {
		putBack()
		p.doing = "with " + name
		harm()
		o := p.must(p.Command("tm-restore", "1", "--yes"))
		for path := range p.files() {
			if isStaged(path) && strings.Contains(o.stdout+o.stderr, filepath.Base(path)) {
				p.check(os.Remove(p.path(path)))
			}
		}
		p.want("after a new restore", latest)
		if _, err := os.Stat(journal); err == nil {
			p.failf("the journal is still there")
		}
	}
}
