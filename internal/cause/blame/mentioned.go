package blame

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/session/trailer"
)

// copyOf is some lines in a version of the file that no session recorded: a commit's, or the one on disk.
type copyOf struct {
	commit, path string
	data         []byte // as comparable gives it
	claims       []claim
}

// comparable evens out what git may change on the way into a commit and out of it. Every line keeps its place.
func (w *walk) comparable(data []byte) []byte {
	if w.versions.spaceless {
		return withoutSpace(data)
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), newline)
	if len(data) > 0 && !bytes.HasSuffix(data, newline) {
		data = append(data, '\n')
	}
	return data
}

// followMentions credits the lines that the named sessions wrote. If any line is left, it returns the sessions that it could not read in full.
func (w *walk) followMentions(file *copyOf, named []*trailer.Mention) (lacking []string, err error) {
	answered := func(c claim) bool { return !w.lines[c.line].arrived() }
	for _, m := range named {
		whole := false
		for _, session := range w.knownAs(m.Session) {
			steps, err := w.h.Steps(session)
			if err != nil {
				return nil, err
			}
			whole = whole || len(steps) > 0 && !m.Exceeds(steps[len(steps)-1].N)
			if file.claims = slices.DeleteFunc(file.claims, answered); len(file.claims) > 0 {
				if err := w.enter(*file, m, steps); err != nil {
					return nil, err
				}
			}
		}
		if !whole {
			lacking = append(lacking, m.Session)
		}
	}
	if file.claims = slices.DeleteFunc(file.claims, answered); len(file.claims) == 0 {
		return nil, nil
	}
	return lacking, nil
}

// knownAs lists the sessions that a trailer may mean, since two people can give theirs one name.
func (w *walk) knownAs(id string) []*timeline.Session {
	var all []*timeline.Session
	for _, name := range slices.Sorted(maps.Keys(w.foreign)) {
		if rest, ok := strings.CutPrefix(name, timeline.PulledName(id)); ok && (rest == "" || strings.ContainsAny(rest[:1], "-.")) {
			all = append(all, w.foreign[name])
		}
	}
	return append(all, timeline.At(w.h.Store, id))
}

// enter finds each line in a state of the session, and walks back from there. The listed steps come first, latest
// first. The session's end comes last, for a squash that dropped the trailers of its later commits.
func (w *walk) enter(file copyOf, m *trailer.Mention, steps []timeline.Step) error {
	var listed, changing []*timeline.Step
	for i := range slices.Backward(steps) {
		if step := &steps[i]; step.FilesTotal > 0 && !step.Snapshot.IsZero() {
			if changing = append(changing, step); m.Lists(step.N) {
				listed = append(listed, step)
			}
		}
	}
	path, err := w.nameIn(changing, file)
	if err != nil {
		return err
	}
	others := func(step *timeline.Step) bool { return !touches(step, path) }
	listed, changing = slices.DeleteFunc(listed, others), slices.DeleteFunc(changing, others)
	left := slices.Clone(file.claims)
	for _, step := range append(listed, changing[:min(1, len(changing))]...) {
		if len(left) == 0 {
			break
		}
		v, err := w.versions.read(address{step.Snapshot, path})
		if errors.Is(err, object.ErrMissing) {
			continue
		} else if err != nil {
			return err
		}
		t := &trail{place: place{changes: w.changesTo(step.Session, path)}.seek(step, false), version: v}
		t.claims, left = divide(left, w.comparable(v.data), file.data)
		if err := w.credit(t, m, file.commit); err != nil {
			return err
		}
	}
	return nil
}

// credit walks a trail, and keeps the answers that name a call. One that only fetched the line by git is no author.
func (w *walk) credit(t *trail, m *trailer.Mention, commit string) error {
	known := make(map[int32]*Origin, len(t.claims))
	for _, c := range t.claims {
		known[c.line] = w.lines[c.line].Origin
	}
	err := w.run(t)
	for i, was := range known {
		line := &w.lines[i]
		if err != nil || line.Origin == was || line.Kind != timeline.Tool || line.arrived() && !m.Lists(line.Step.N) {
			line.Origin = was
		} else {
			line.Commit, line.followed = commit, true
		}
	}
	return err
}

// nameIn returns what these steps, latest first, call the file. It has another name after a rebase across a
// rename, or if they were recorded in another folder of the repository. At least half of its lines must agree.
func (w *walk) nameIn(steps []*timeline.Step, file copyOf) (string, error) {
	lists := func(step *timeline.Step) bool { return touches(step, file.path) }
	if slices.ContainsFunc(steps, lists) {
		return file.path, nil
	}
	count := func(lines map[string]int) (n int) {
		for _, times := range lines {
			n += times
		}
		return n
	}
	best, most, all := file.path, 0, count(surplus(file.data, nil))
	seen := map[string]bool{}
	for _, step := range steps {
		for _, f := range step.Files {
			if seen[f.Name()] {
				continue
			}
			seen[f.Name()] = true
			v, err := w.versions.read(address{step.Snapshot, f.Name()})
			if errors.Is(err, object.ErrMissing) {
				continue
			} else if err != nil {
				return "", err
			}
			data := w.comparable(v.data)
			if shared := all - count(surplus(file.data, data)); shared > most && 2*shared >= max(all, count(surplus(data, nil))) {
				best, most = f.Name(), shared
			}
		}
	}
	return best, nil
}
