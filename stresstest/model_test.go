package stresstest

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/testkit/short"
)

var seeds = flag.Uint64("seeds", 16, "how many random histories to play")

// moment is the files as a step left them, and those of them that git would not ignore.
type moment struct {
	n, snapshot string
	files       tree
	covered     map[string]bool
}

// model plays a random history, and remembers what each step should bring back.
type model struct {
	*project
	*rand.Rand
	rules   bool
	moments []moment
	// surfaced holds the ignored paths that going back to a snapshot brought into view, which a repeat spares.
	surfaced map[[2]string]bool
	changed  int // how many ways of going back changed a file
}

func TestRandomHistories(t *testing.T) {
	t.Parallel()
	for seed := range short.Cases(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := &model{project: newProject(t), Rand: rand.New(rand.NewPCG(seed, 3)), rules: seed%4 > 0, surfaced: map[[2]string]bool{}}
			m.must(m.git(m.Project, "init", "--quiet"))
			for round := range 10 {
				m.play(round)
			}
			m.sound()
			if m.changed == 0 {
				t.Error("nothing ever went back")
			}
		})
	}
}

func (m *model) play(round int) {
	m.doing = fmt.Sprint("round ", round)
	found := m.files()
	m.call(fmt.Sprint("call", round), func() { m.mutate(1 + m.IntN(6)) })
	steps := m.steps()
	last := moment{fmt.Sprint(steps[len(steps)-1].N), steps[len(steps)-1].Snapshot, m.files(), m.covered()}
	m.moments = append(m.moments, last)
	if m.IntN(2) == 0 {
		m.mutate(2) // by hand, so no snapshot has it yet
	}
	before, covered := m.files(), m.covered()
	goal := m.moments[m.IntN(len(m.moments))]
	exact := func() { m.exact(goal, before, covered) }
	blocked := func() bool { return m.ignoredInTheWay(goal, before) }
	switch m.IntN(5) {
	case 0: // it may conflict with later work, which is to be kept
		m.goBack(func() {}, func() bool { return true }, "revert", goal.n)
	case 1:
		plain := maps.Equal(before, last.files) && !m.rules
		m.goBack(func() {
			if plain {
				m.wantFiles(found)
			}
		}, func() bool { return !plain }, "revert", last.n)
	case 2:
		m.goBack(exact, blocked, "branch", goal.n, fmt.Sprint("try", round))
	default:
		m.goBack(exact, blocked, "restore", goal.n)
	}
}

// ignoredInTheWay reports whether the goal needs the place of something
// that git ignores, by the present rules or by the goal's.
func (m *model) ignoredInTheWay(goal moment, now tree) bool {
	then := maps.Clone(now)
	maps.DeleteFunc(then, func(path string, _ node) bool { return isRules(path) })
	for path, n := range goal.files {
		if dir := filepath.Dir(path); isRules(path) && (dir == "." || now[dir].mode.IsDir()) {
			then[path] = n
		}
	}
	copied := filepath.Join(m.Work, "then")
	m.check(os.MkdirAll(copied, 0o755))
	m.write(copied, then)
	for _, root := range []string{m.Project, copied} {
		for ignored := range strings.FieldsSeq(run(m.git(root, append([]string{"check-ignore"}, now.paths()...)...)).stdout) {
			if now[ignored].isFile() && goal.files[ignored].mode.IsDir() {
				return true
			}
			for path := range goal.covered {
				if path == ignored && now[path] != goal.files[path] || strings.HasPrefix(ignored, path+"/") {
					return true
				}
			}
		}
	}
	return false
}

func isRules(path string) bool { return filepath.Base(path) == ".gitignore" }

// goBack runs a verb, and checks what every way of going back promises.
func (m *model) goBack(exact func(), mayRefuse func() bool, args ...string) {
	m.doing += fmt.Sprint(", tm ", args)
	before := m.files()
	m.age()
	o := run(m.Command("tm-restore", append(args, "--yes")...))
	m.doing += ", " + o.String()
	// A step that only changed ignored files cannot be taken out, and must not pass for one that was.
	onlyIgnored := m.rules && o.code == 1 && args[0] == "revert" && strings.Contains(o.stdout, "is in no snapshot (ignored)")
	if onlyIgnored || o.code == 3 && mayRefuse() {
		m.want("after a refusal", before)
		return
	}
	after := m.files()
	if o.code != 0 {
		m.failf("it failed on %v", before)
	}
	exact()
	if maps.Equal(before, after) {
		return
	}
	m.changed++
	m.nothingLost(before, after)
	if m.IntN(2) == 0 {
		m.restore("--undo", before)
		m.nothingLost(after, before)
		if m.IntN(2) == 0 {
			m.restore("--undo", after)
		}
	}
}

func (m *model) nothingLost(before, after tree) {
	kept := m.kept()
	for path, n := range before {
		if n.isFile() && after[path] != n && !kept[n.blob()] {
			m.failf("%q is gone, and no snapshot has it", path)
		}
	}
}

// exact takes git's word on what was covered, then and just before.
func (m *model) exact(goal moment, before tree, covered map[string]bool) {
	if !m.rules {
		m.want("restored", goal.files)
		return
	}
	after, coveredAfter := m.files(), m.covered()
	for path := range goal.covered {
		if after[path] != goal.files[path] {
			m.failf("%q is %v, want %v", path, after[path], goal.files[path])
		}
	}
	for path := range coveredAfter {
		key := [2]string{goal.snapshot, path}
		m.surfaced[key] = m.surfaced[key] || !covered[path] && before[path].isFile()
		if !goal.covered[path] && (!m.surfaced[key] || after[path] != before[path]) {
			m.failf("%q was made since, and is still there", path)
		}
	}
	for path, n := range before {
		if n.isFile() && !covered[path] && !goal.covered[path] && after[path] != n {
			m.failf("%q was ignored, and is now %v", path, after[path])
		}
	}
}

// wantFiles is want without the folders, which a revert goes by only as far as files need them.
func (m *model) wantFiles(want tree) {
	got, want := m.files(), maps.Clone(want)
	for _, t := range []tree{got, want} {
		maps.DeleteFunc(t, func(_ string, n node) bool { return !n.isFile() })
	}
	if !maps.Equal(got, want) {
		m.failf("the files are %v, want %v", got, want)
	}
}

// git works on the project from a repository outside it, which the programs never see.
func (m *model) git(root string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = root, append(m.Env(), "GIT_DIR="+filepath.Join(m.Work, "referee.git"), "GIT_WORK_TREE="+root)
	return cmd
}

func (m *model) covered() map[string]bool {
	paths := map[string]bool{}
	for path := range strings.FieldsSeq(m.must(m.git(m.Project, "ls-files", "--others", "--exclude-standard")).stdout) {
		paths[path] = true
	}
	return paths
}

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

// name draws from few paths, so that they often collide.
func (m *model) name() (path string) {
	for range 1 + m.IntN(3) {
		path = filepath.Join(path, pick(m.Rand, "a", "b", "c"))
	}
	return path
}

func (m *model) mutate(times int) {
	for range times {
		files := m.files()
		maps.DeleteFunc(files, func(path string, _ node) bool { return isRules(path) })
		some := m.name()
		if len(files) > 0 {
			some = pick(m.Rand, files.paths()...)
		}
		switch n := files[some]; m.IntN(10) {
		case 0:
			m.check(os.RemoveAll(m.path(some)))
		case 1:
			m.put(m.name(), folder(0o755))
		case 2:
			m.put(m.name(), link(fmt.Sprint("nowhere", m.Int())))
		case 3:
			if n.mode != 0 && n.mode&fs.ModeSymlink == 0 {
				m.check(os.Chmod(m.path(some), pick[fs.FileMode](m.Rand, 0o700, 0o755, 0o775)))
			}
		case 4:
			if to := m.name(); filepath.Dir(to) == "." || files[filepath.Dir(to)].mode.IsDir() {
				_ = os.Rename(m.path(some), m.path(to)) // many pairs cannot be renamed
			}
		case 5:
			if m.rules {
				m.put(pick(m.Rand, ".gitignore", ".gitignore", "a/.gitignore"), file(pick(m.Rand, "", "a\n", "b/\n", "/c\n", "c\n!/c\n", "a/b\n")))
			}
		case 6, 7:
			if n.isFile() && n.mode.IsRegular() {
				lines := slices.Collect(strings.Lines(n.content))
				lines[m.IntN(len(lines))] = fmt.Sprintln(m.Int())
				m.put(some, node{n.mode, strings.Join(lines, "")})
			}
		default:
			m.put(m.name(), file(fmt.Sprintf("%d\n2\n3\n4\n5\n6\n7\n8\n", m.Int())))
		}
	}
}
