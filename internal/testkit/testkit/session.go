package testkit

import (
	"encoding/json"
	"fmt"
	"math/rand"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Session is a real store and timeline, with no files on disk. It is for tests
// and benchmarks that need more steps than could be recorded in their time.
type Session struct {
	Store  *store.Store
	Writer *timeline.Writer
	// Turn is given to the steps that follow.
	Turn int

	t   testing.TB
	now *snapshot.Snapshot
}

// NewSession starts the session "s" with a baseline of these files, where the programs would look for it.
func NewSession(t testing.TB, home, project string, files map[string]string) *Session {
	s := &Session{t: t}
	var err error
	dir := filepath.Join(home, ".claude", "time-machine")
	s.Store, err = store.Create(settings.Settings{Home: home, StoreDir: dir}, store.Resolve(project))
	s.check(err)
	s.Writer, err = timeline.At(s.Store, "s").Lock(t.Context())
	s.check(err)
	t.Cleanup(func() { _, _ = s.Writer.Close(), s.Store.DB.Close() }) // the folder may be gone already
	s.now, err = snapshot.Load(s.Store.DB, object.ID{})
	s.check(err)
	s.Add(timeline.Step{Kind: timeline.Baseline}, files)
	return s
}

func (s *Session) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Add appends a step that writes files, of which "" deletes one, and returns its number.
func (s *Session) Add(step timeline.Step, files map[string]string) int {
	before := s.now
	if len(files) > 0 {
		batch, edits := s.Store.DB.NewBatch(), map[string]snapshot.File{}
		for path, text := range files {
			if edits[path] = (snapshot.File{}); text != "" {
				id, err := batch.Put(object.Blob, []byte(text))
				s.check(err)
				edits[path] = snapshot.File{Mode: object.File, Perm: 0o644, ID: id}
			}
		}
		s.check(batch.Commit())
		var err error
		s.now, err = before.With(edits)
		s.check(err)
	}
	if step.Snapshot, step.Turn = s.now.ID, s.Turn; step.Kind != timeline.Baseline {
		changes, err := snapshot.Changes(before, s.now)
		s.check(err)
		for _, c := range changes[:min(len(changes), timeline.MaxListed)] {
			step.Files = append(step.Files, timeline.NewFile(c.Path, c.Letter(), c.From))
		}
		step.Before, step.FilesTotal = before.ID, len(changes)
	}
	s.check(s.Writer.Append(&step))
	return step.N
}

// Call is a step of a tool with this input.
func Call(tool, target string, input map[string]string) timeline.Step {
	raw, _ := json.Marshal(input) // strings always encode
	return timeline.Step{Kind: timeline.Tool, Tool: tool, Target: target, Input: raw}
}

// Change appends a shell call that writes files.
func (s *Session) Change(files map[string]string) int {
	return s.Add(Call("Bash", "make generate", map[string]string{"command": "make generate"}), files)
}

// Run appends a test run, which fails if there is a message.
func (s *Session) Run(message string) int {
	step := Call("Bash", "go test ./...", map[string]string{"command": "go test ./..."})
	step.Test = &timeline.Test{Runner: "go", Verdict: timeline.Pass, Passed: new(40 + s.Turn)}
	if message != "" {
		step.Status, step.Exit, step.Result = timeline.Error, new(1), message
		step.Test.Verdict, step.Test.Failed, step.Test.Failing, step.Test.Message = timeline.Fail, new(1), []string{"TestValue"}, message
	}
	return s.Add(step, nil)
}

// LongSession is a session of so many steps in a project of 300 files: half read, three
// in ten edit, one in ten runs the tests, which fail half the time, and one in a
// hundred writes a file of 5,000 lines anew.
func LongSession(t testing.TB, home, project string, steps int) *Session {
	random := rand.New(rand.NewSource(1))
	sources, files := map[string][]string{}, map[string]string{}
	name := func(i int) string { return fmt.Sprintf("pkg%02d/file%03d.go", i/20, i) }
	line := func(i int) string { return fmt.Sprintf("func Value%d() int { return %d }\n", i, random.Int31()) }
	lines := func(n int) (all []string) {
		for i := range n {
			all = append(all, line(i))
		}
		return all
	}
	for i := range 300 {
		sources[name(i)] = lines(100)
		files[name(i)] = strings.Join(sources[name(i)], "")
	}
	s := NewSession(t, home, project, files)
	for n := 1; n <= steps; n++ {
		s.Turn = 1 + (n-1)/25
		path := name((n/12 + int(random.ExpFloat64()*8)) % 300)
		switch {
		case n%100 == 55:
			s.Change(map[string]string{"generated/table.txt": strings.Join(lines(5000), "")})
		case n%10 == 0 && random.Intn(2) == 0:
			s.Run("")
		case n%10 == 0:
			s.Run("--- FAIL: TestValue\n    " + path + ":7: wrong value\n")
		case n%10 >= 7:
			at := random.Intn(100)
			input := map[string]string{"file_path": path, "old_string": sources[path][at], "new_string": line(at)}
			sources[path][at] = input["new_string"]
			s.Add(Call("Edit", path, input), map[string]string{path: strings.Join(sources[path], "")})
		default:
			step := Call("Read", path, map[string]string{"file_path": path})
			step.Result = strings.Join(sources[path][:50], "")
			s.Add(step, nil)
		}
	}
	return s
}
