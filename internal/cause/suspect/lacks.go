package suspect

import (
	"slices"

	"timemachine/internal/cause/outline"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// LacksTests reports whether an earlier state lacks each failing test as it is
// now: the test is new, or it or a table that it uses has only grown since.
func LacksTests(db *object.DB, earlier, failing *snapshot.Snapshot, failure Failure) (bool, error) {
	changes, err := snapshot.Changes(earlier, failing)
	if err != nil {
		return false, err
	}
	was := map[string]object.ID{}
	for _, c := range changes {
		if outline.IsTest(c.Path) || outline.LanguageOf(c.Path) == outline.Rust {
			was[c.Path] = c.Old.ID
		}
	}
	if len(was) == 0 {
		return false, nil
	}
	p, err := openProject(db, failing)
	if err != nil {
		return false, err
	}
	located := locateFailure(p, failure)
	tests := located.tests
	if len(tests) == 0 && !failure.Broken {
		for _, f := range located.testFiles {
			tests = append(tests, f.Definitions[0])
		}
	}
	return len(tests) > 0 && !slices.ContainsFunc(tests, func(test *outline.Definition) bool {
		id, changed := was[test.File.Path]
		data, _ := p.read(id)
		return !changed || !grew(outline.Parse(test.File.Path, data), test)
	}), p.err
}

func grew(old *outline.File, test *outline.Definition) bool {
	var was, is []outline.Token
	add := func(d *outline.Definition) bool {
		is = append(is, d.File.Between(d.First, d.Last)...)
		for _, before := range old.Definitions {
			if before.Name == d.Name && (d.Parent == nil || before.Parent != nil && before.Parent.Name == d.Parent.Name) {
				was = append(was, old.Between(before.First, before.Last)...)
				return true
			}
		}
		return false
	}
	if !add(test) {
		return true
	}
	// A loop that makes a test of each row stands outside the test.
	used := slices.Concat(is, test.File.Between(test.First-2, test.First))
	for _, d := range test.File.Definitions[1:] {
		if d != test && !d.Test && d.Parent.Parent == nil && slices.ContainsFunc(used, func(t outline.Token) bool { return t.Is(d.Name) }) {
			add(d)
		}
	}
	isWord := func(t outline.Token) bool { return t.Kind != outline.Mark }
	return slices.ContainsFunc(without(is, was), isWord) && !slices.ContainsFunc(without(was, is), isWord)
}
