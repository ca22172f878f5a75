package push

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// redact returns a step as it leaves, and whether its call's text stays here. around is the states before and after it.
//
// Nothing shows what a command's or a search's output quotes. So a result goes unasked only if it is of files that go too.
func (b *builder) redact(step timeline.Step, around []*state) (sent timeline.Step, private bool) {
	around = slices.DeleteFunc(around, func(s *state) bool { return s == nil })
	changed := history.PathsOf(b.st.DB, &step)
	// A test run changes ignored caches, and its command holds nothing of them.
	private = slices.Contains(b.header.Withheld, stepName(step.N)) || step.Tool != "" &&
		(len(step.Ignored) > 0 && step.Test == nil || slices.ContainsFunc(changed, b.excluded) || b.namesPrivate(&step, around))
	ofFiles := (step.Action == timeline.Read || step.Action == timeline.Edit) && len(step.Paths) > 0 &&
		!slices.ContainsFunc(step.Paths, func(path string) bool { return !isFile(b.rel(step.Cwd, path), around) })
	if private || !ofFiles && step.N > b.header.OutputThrough {
		step.Result = ""
		if step.Test != nil {
			test := *step.Test
			test.Message, step.Test = "", &test
		}
	}
	if private {
		step.Command, step.Paths = "", nil
	}
	// What a subagent is told is a prompt, and may quote anything.
	if private || step.Action == timeline.Spawn {
		step.Input, step.Lossy, step.Target = nil, true, "(not shared)"
	}
	if step.Lossy {
		step.InputHash = "" // a short secret could be guessed from it
	}
	step.ResultHash = ""

	step.Files = slices.DeleteFunc(slices.Clone(step.Files), func(f timeline.File) bool { return b.excluded(f.Name()) })
	for i, f := range step.Files {
		if f.From != "" && b.excluded(f.OldName()) {
			step.Files[i] = timeline.NewFile(f.Name(), "A", "")
		}
	}
	if slices.ContainsFunc(changed, b.excluded) {
		step.FilesTotal = len(step.Files)
		if len(changed) > timeline.MaxListed {
			step.FilesTotal = len(slices.DeleteFunc(changed, b.excluded))
		}
	}
	step.Ignored, step.IgnoredTotal, step.IgnoredKept, step.KeptRecord = nil, 0, 0, ""
	step.Elsewhere, step.Worktree, step.LostRepos, step.Unstashed, step.Standing = nil, "", nil, nil, ""
	step.Moves = slices.Clone(step.Moves)
	for i := range step.Moves {
		step.Moves[i].Dropped = "" // the subject of a commit that may never have been published
	}
	step.Before, step.Snapshot = b.sentID(step.Before), b.sentID(step.Snapshot)
	if step.Restore != nil {
		// A safety snapshot can hold ignored files.
		restore := *step.Restore
		restore.Goal, restore.Safety, restore.Journal, step.Restore = b.sentID(restore.Goal), object.ID{}, "", &restore
	}
	return step, private
}

func (b *builder) sentID(own object.ID) object.ID {
	if s := b.states[own]; s != nil {
		return s.id
	}
	return object.ID{}
}

// outside stands for any path that is not in the project.
const outside = ".."

// rel gives a path in a call as a snapshot names it.
func (b *builder) rel(cwd, path string) string {
	if !filepath.IsAbs(path) {
		if path = filepath.Join(cwd, path); !filepath.IsAbs(path) {
			path = filepath.Join(b.st.Root, path)
		}
	}
	if rel, ok := b.st.Rel(store.Resolve(path)); ok {
		return rel
	}
	return outside
}

func isFile(path string, around []*state) bool {
	return path != outside && slices.ContainsFunc(around, func(s *state) bool {
		f, err := s.own.Lookup(path)
		return err == nil && !f.IsZero() && f.Mode != object.Symlink
	})
}

// hidden reports whether a path of the project is excluded, or was ignored or skipped then or at the session's end.
func (b *builder) hidden(path string, around []*state) bool {
	if b.excluded(path) {
		return true
	}
	if path == "" || slices.ContainsFunc(around, func(s *state) bool { return s.own.Has(path) }) {
		return false
	}
	return len(around) == 0 || slices.ContainsFunc(append(slices.Clip(around), b.last), func(s *state) bool {
		gap, err := s.coverage.Gap(path, false)
		return gap != "" || err != nil
	})
}

// namesPrivate reports whether a call is about a file that does not go. Any word of a shell line may name one.
func (b *builder) namesPrivate(step *timeline.Step, around []*state) bool {
	for _, path := range step.Paths {
		if rel := b.rel(step.Cwd, path); rel == outside || b.hidden(rel, around) {
			return true
		}
	}
	if step.Action == timeline.Spawn || step.Action == timeline.Edit && len(step.Paths) > 0 {
		return false
	}
	dirs, previous := []string{step.Cwd}, ""
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(step.Command+"\n"+strings.Join(stringsOf(step.Input), "\n"), func(r rune) bool {
		return strings.ContainsRune(" \t\r\n\"'`;&|<>()=,", r)
	}) {
		word = strings.TrimPrefix(strings.TrimPrefix(word, "$PWD/"), "${PWD}/")
		if previous == "cd" && len(dirs) < 8 {
			dirs = append(dirs, b.rel(dirs[len(dirs)-1], word))
			clear(seen)
		}
		if previous = word; seen[word] {
			continue
		}
		seen[word] = true
		for _, dir := range dirs {
			if rel := b.rel(dir, word); rel != outside && b.hidden(rel, around) {
				return true
			}
		}
	}
	// A name with a space in it is no word.
	return slices.ContainsFunc(b.header.Excluded, func(path string) bool {
		return strings.Contains(path, " ") && strings.Contains(step.Command, snapshot.Base(path))
	}) || slices.ContainsFunc(quotedWords(step.Command), func(word string) bool {
		rel := b.rel(step.Cwd, word)
		return rel != outside && b.hidden(rel, around)
	})
}

func quotedWords(line string) (all []string) {
	for _, quote := range []string{`"`, `'`} {
		for i, part := range strings.Split(line, quote) {
			if i%2 == 1 && strings.Contains(part, " ") {
				all = append(all, part)
			}
		}
	}
	return all
}

// soleFile is the one file that a call is about, if there is one.
func (b *builder) soleFile(step *timeline.Step) string {
	if len(step.Paths) == 1 {
		if rel := b.rel(step.Cwd, step.Paths[0]); rel != outside {
			return rel
		}
	} else if len(step.Files) == 1 && !b.excluded(step.Files[0].Name()) {
		return step.Files[0].Name()
	}
	return ""
}

// stringsOf lists the text values in JSON.
func stringsOf(data []byte) (all []string) {
	walk(data, func(_, value string) { all = append(all, value) })
	return all
}

// plain gives a step's line without JSON's escapes, which would hide a secret's shape.
func plain(line []byte) string {
	var out []string
	walk(line, func(key, value string) { out = append(out, key+": "+value) })
	slices.Sort(out)
	return strings.Join(out, "\n\n")
}

func walk(data []byte, visit func(key, value string)) {
	var descend func(key string, value any)
	descend = func(key string, value any) {
		switch value := value.(type) {
		case string:
			visit(key, value)
		case []any:
			for _, item := range value {
				descend(key, item)
			}
		case map[string]any:
			for name, item := range value {
				descend(name, item)
			}
		}
	}
	var value any
	_ = json.Unmarshal(data, &value) // a step that has no input has no text in it
	descend("", value)
}
