package scan

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"timemachine/internal/testkit/short"
)

var (
	names    = []string{"a", "b", "a.b", "a-b", "build", "x.log", "y.log", "文件", " lead", "-dash", "new\nline", `"q"`}
	patterns = []string{"a", "/a", "a/", "*.log", "!x.log", "build/", "!build/", "b/*", "!b/a", "**/a.b", "a/**", "!a", "a?b", "*", "!*/", ".gitignore", "# a"}
)

// mutator makes random changes. Many fail, as when a file is in a folder's way; that is fine.
type mutator struct {
	*project
	*rand.Rand
}

func pick[T any](m mutator, from []T) T { return from[m.IntN(len(from))] }

func (m mutator) name(depth int) string {
	path := m.Root
	for range depth {
		path = filepath.Join(path, pick(m, names[:2+m.IntN(len(names)-1)]))
	}
	return path
}

func (m mutator) rules() []byte {
	var text []byte
	for range 1 + m.IntN(3) {
		text = append(text, pick(m, patterns)+"\n"...)
	}
	return text
}

func (m mutator) mutate() {
	path := m.name(1 + m.IntN(3))
	_ = os.MkdirAll(filepath.Dir(path), 0o777)
	switch m.IntN(14) {
	case 0, 1:
		_ = os.RemoveAll(path)
	case 2:
		_ = os.Rename(path, m.name(1+m.IntN(2)))
	case 3:
		_ = os.Mkdir(path, pick(m, []os.FileMode{0o700, 0o755}))
	case 4:
		_ = os.Symlink(pick(m, []string{"missing/1", "missing/2"}), path)
	case 5, 6:
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Chmod(path, pick(m, []os.FileMode{0o700, 0o775}))
		} else {
			_ = os.Chmod(path, pick(m, []os.FileMode{0o600, 0o664, 0o700, 0o755}))
		}
	case 7:
		_ = os.WriteFile(filepath.Join(filepath.Dir(path), ".gitignore"), m.rules(), 0o644)
	default:
		_ = os.WriteFile(path, fmt.Append(nil, m.IntN(10), "\r\n"), pick(m, []os.FileMode{0o644, 0o644, 0o600, 0o755}))
	}
}

func (m mutator) mutateMany(n int) {
	for range n {
		m.mutate()
	}
}

func TestTreeEqualsGitAdd(t *testing.T) {
	for seed := range short.Cases[uint64](25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := mutator{newProject(t), rand.New(rand.NewPCG(seed, 1))}
			m.git("init", "-q")
			if seed%3 == 0 {
				m.write(".git/info/exclude", string(m.rules()), "../../home/.config/git/ignore", string(m.rules()))
			}
			// From the second round on, some tracked files have become ignored.
			for round := range 3 {
				m.mutateMany(60)
				result := m.take()
				m.git("add", "-A")
				if got, want := m.load(result).Tree.String(), m.git("write-tree"); got != want {
					t.Fatalf("round %d: our tree\n%s\ngit's\n%s", round, m.git("--git-dir", m.db.Dir(), "ls-tree", "-r", got), m.git("ls-tree", "-r", want))
				}
				must(t, m.db.SetRef(fmt.Sprint("refs/tm/s/", round), result.Snapshot))
			}
			if out := m.git("--git-dir", m.db.Dir(), "fsck", "--strict"); strings.Contains(out, "warning") || strings.Contains(out, "dangling") {
				t.Fatal(out)
			}
		})
	}
}

func TestCacheNeverChangesTheSnapshot(t *testing.T) {
	for seed := range short.Cases[uint64](6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := mutator{newProject(t), rand.New(rand.NewPCG(seed, 2))}
			m.git("init", "-q")
			m.mutateMany(80)
			kept := Load(m.db, m.db.Dir()+".unsaved")
			for round := range 30 {
				m.mutateMany(m.IntN(5))
				switch m.IntN(12) {
				case 0:
					m.git("add", "-Af")
				case 1:
					m.git("read-tree", "--empty")
				case 2:
					_ = os.WriteFile(filepath.Join(m.name(m.IntN(2)), ".tmignore"), m.rules(), 0o644)
				case 3:
					m.Ignored = strings.Fields(string(m.rules()))[:m.IntN(2)]
				case 4:
					m.MaxFileSize = int64(m.IntN(5))
				}
				if round%2 == 0 {
					time.Sleep(fineTick)
				}
				inMemory, err := kept.Take(t.Context(), m.Options)
				must(t, err)
				cold := m.takeCold()
				for _, warm := range []Result{inMemory, m.take()} {
					if warm.Snapshot != cold.Snapshot || warm.Files != cold.Files {
						t.Fatalf("round %d:\nwarm %+v %+v\ncold %+v %+v", round, warm, m.load(warm).Manifest(), cold, m.load(cold).Manifest())
					}
				}
			}
		})
	}
}
