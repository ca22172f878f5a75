package pull

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// maxValues bounds the items in a timeline's lists, each of which takes far more memory than its few bytes.
const maxValues = 10_000_000

// records decodes a file of JSON lines. Fields that this release does not know are lost, and so never stored.
func records[T any](r *reader, top map[string]object.ID, name string) (all []T, err error) {
	if top[name].IsZero() {
		return nil, nil
	}
	data, err := r.object(top[name], object.Blob, maxTimeline, name)
	if err != nil {
		return nil, err
	}
	if bytes.Count(data, []byte("\n")) > maxSteps || bytes.Count(data, []byte(",")) > maxValues {
		return nil, refuse("%s is over the limit of %d lines or %d values", name, maxSteps, maxValues)
	}
	for line := range bytes.Lines(data) {
		var record T
		if len(line) > maxRecord || json.Unmarshal(line, &record) != nil {
			return nil, refuse("line %d of %s is damaged or too long", len(all)+1, name)
		}
		all = append(all, record)
	}
	return all, nil
}

// cleaner makes steps fit to be read by code that trusts the recorder.
type cleaner struct {
	id, name string
	sent     func(object.ID) bool
	needed   []object.ID
	seen     map[object.ID]bool
}

// clean refuses what no recorder writes, and drops what means something only on the author's
// machine. It returns the snapshots that the steps need.
func (s *session) clean(name string, sent func(object.ID) bool) ([]object.ID, error) {
	if len(s.steps) == 0 {
		return nil, refuse("it has no steps")
	}
	c := &cleaner{id: s.Session, name: name, sent: sent, seen: map[object.ID]bool{}}
	slices.SortStableFunc(s.steps, func(a, b timeline.Step) int { return cmp.Compare(a.N, b.N) })
	for i := range s.steps {
		step := &s.steps[i]
		if i > 0 && step.N == s.steps[i-1].N {
			return nil, refuse("it has step %d twice", step.N)
		}
		for _, check := range []func(*timeline.Step) error{checkForm, cleanPaths, c.links, c.snapshots} {
			if err := check(step); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(s.turns, func(a, b timeline.Turn) int { return cmp.Compare(a.N, b.N) })
	for i := range s.turns {
		turn := &s.turns[i]
		if turn.Offset = 0; !counts(turn.N, turn.Prompt.Len, turn.Reply.Len) || turn.N > maxSteps {
			return nil, refuse("turn %d is damaged", turn.N)
		}
	}
	return c.needed, nil
}

var (
	commitID = regexp.MustCompile(`^[0-9a-f]{0,64}$`)
	keyword  = regexp.MustCompile(`^([\w][\w .+-]{0,63})?$`)
	stepRef  = regexp.MustCompile(`^([\w.-]{1,128})(:\d{1,10}\^?)?$`)
	kinds    = []timeline.Kind{timeline.Baseline, timeline.Tool, timeline.External, timeline.Checkpoint, timeline.Restored, timeline.Rerun}
)

func counts(numbers ...int) bool {
	return slices.Min(numbers) >= 0 && slices.Max(numbers) < math.MaxInt32
}

func all(form *regexp.Regexp, texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !form.MatchString(text) })
}

// checkForm holds to their form the fields that are counted on, shown as they are, or given to git.
func checkForm(s *timeline.Step) error {
	commits := append([]string{s.Head, s.HeadBefore}, s.Unstashed...)
	keywords := []string{string(s.Status), string(s.Action), s.Host}
	for _, m := range s.Moves {
		commits, keywords = append(commits, m.From, m.To), append(keywords, string(m.How), m.Stopped)
	}
	if s.Test != nil {
		keywords = append(keywords, s.Test.Runner, s.Test.Verdict)
	}
	if s.Restore != nil {
		keywords = append(keywords, s.Restore.Verb)
	}
	var fault string
	switch {
	case !slices.Contains(kinds, s.Kind) || (s.Kind == timeline.Baseline) != (s.N == 0) || (s.Kind == timeline.Restored) != (s.Restore != nil):
		fault = "kind"
	case !counts(s.N, s.Turn, s.InputLen, s.ResultLen, s.FilesTotal-len(s.Files), s.SkippedTotal, s.IgnoredTotal) || s.Turn > maxSteps:
		fault = "number"
	case s.Parent != nil && (*s.Parent < 0 || *s.Parent >= s.N):
		fault = "parent"
	case !all(commitID, commits):
		fault = "commit id"
	case !all(keyword, keywords):
		fault = "keyword"
	case slices.ContainsFunc(s.Files, func(f timeline.File) bool { return len(f.Change) != 1 || !strings.Contains("AMDRT", f.Change) }):
		fault = "change"
	default:
		return nil
	}
	return refuse("step %d has an impossible %s", s.N, fault)
}

func cleanPaths(s *timeline.Step) error {
	var paths []string
	for _, f := range s.Files {
		paths = append(paths, f.Text, f.Name(), cmp.Or(f.From, f.Text), cmp.Or(f.OldName(), f.Text))
	}
	for i, c := range s.Ignored {
		paths, s.Ignored[i].Kept = append(paths, strings.TrimSuffix(c.Name(), "/")), false
		if c.Change != "D" {
			s.Ignored[i].Change = "M"
		}
	}
	// An honest call may have begun elsewhere. It stays readable, and can no longer be run.
	if slices.Contains(strings.Split(s.Cwd, "/"), "..") {
		paths = append(paths, s.Cwd)
	} else if s.Cwd != "" && !inProject(s.Cwd) {
		s.Cwd, s.Lossy = "", true
	}
	outside := func(path string) bool { return !inProject(path) }
	if i := slices.IndexFunc(paths, outside); i >= 0 {
		return unsafePath(fmt.Sprint("step ", s.N), paths[i])
	}
	s.Paths = slices.DeleteFunc(s.Paths, outside)
	s.Skipped = slices.DeleteFunc(s.Skipped, func(k timeline.Skip) bool { return outside(k.Name()) })
	if t := s.Test; t != nil {
		t.Files = slices.DeleteFunc(t.Files, outside)
		t.Locations = slices.DeleteFunc(t.Locations, func(l timeline.Location) bool { return outside(l.Path) || !counts(l.Line) })
	}
	if r := s.Restore; r != nil {
		r.Excluded = slices.DeleteFunc(r.Excluded, func(p timeline.Path) bool { return outside(p.Name()) })
		if r.Journal = ""; r.Fork != nil {
			r.Fork = &timeline.PickedFork{Path: timeline.NewPath("a fork")}
		}
	}
	if s.Tool != "" {
		s.Action = cmp.Or(s.Action, timeline.Other) // or readers would take paths from the input
	}
	s.Shell, s.Task, s.Worktree, s.Elsewhere, s.LostRepos = "", "", "", nil, nil
	s.KeptRecord, s.IgnoredKept, s.Standing = "", 0, ""
	return nil
}

// links renames every session that a step names, so that none can pass for one of the project's own.
func (c *cleaner) links(s *timeline.Step) error {
	s.Session = c.name
	refs := []*string{&s.Of, &s.Source}
	if r := s.Restore; r != nil {
		refs = append(refs, &r.To)
		for _, list := range [][]string{r.Reverts, r.Picks, r.From} {
			for i := range list {
				refs = append(refs, &list[i])
			}
		}
	}
	for _, ref := range refs {
		switch parts := stepRef.FindStringSubmatch(*ref); {
		case parts == nil || timeline.CheckID(timeline.PulledName(parts[1])) != nil:
			*ref = ""
		case parts[1] == c.id:
			*ref = c.name + parts[2]
		default:
			*ref = timeline.PulledName(*ref)
		}
	}
	return nil
}

// snapshots leaves a step none but those that were sent, so that it cannot name one of the project's own.
func (c *cleaner) snapshots(s *timeline.Step) error {
	if s.Expired {
		s.Expired, s.Before, s.Snapshot, s.SnapshotError = false, object.ID{}, object.ID{}, "it had expired when the session was pushed"
	}
	for _, id := range []object.ID{s.Before, s.Snapshot} {
		if !id.IsZero() && !c.need(id) {
			return refuse("the snapshot %s of step %d was not sent", id.Short(), s.N)
		}
	}
	if r := s.Restore; r != nil {
		// The safety snapshot may hold ignored files.
		if r.Safety = s.Before; !c.need(r.Goal) {
			r.Goal = object.ID{}
		}
	}
	return nil
}

func (c *cleaner) need(id object.ID) bool {
	if !c.seen[id] && !id.IsZero() && c.sent(id) {
		c.seen[id], c.needed = true, append(c.needed, id)
	}
	return c.seen[id]
}
