// Package blame finds the step that wrote each line of a file.
//
// It walks back from the present through the steps of all sessions, handing each line
// to the earlier version that also has it. A restore hands its lines to the state that
// they came from, which is also how the walk keeps to the present branch. Lines that
// git put aside and brought back go to the version that lost them. Lines that came from
// elsewhere go by their commit's trailers to the session that wrote them.
package blame

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// maxLines is the longest file that is blamed, as it is the longest that is diffed.
const maxLines = 2_000_000

// Unknown is the Kind of a line whose author no snapshot shows: the file was not
// covered when it was written, or the snapshots of that time are gone.
const Unknown timeline.Kind = "unknown"

// Origin says who wrote a line.
type Origin struct {
	// Kind is the step's, except that a checkpoint only finds changes, so its lines are External.
	Kind timeline.Kind
	// Step is nil for Unknown, and for an External change that no step has recorded.
	Step *timeline.Step
	// Path is what the file was called then.
	Path string
	// Commit is the one whose trailers led to the step, if any did.
	Commit string

	followed bool // by Follow, to its end
}

// Line is one line of the file.
type Line struct {
	Number int
	// Text includes the line's ending.
	Text []byte
	*Origin
}

// Lines blames the lines of a file that fall in span, as the snapshot now holds it.
// With ignoreSpace, to change only the white space in a line is not to write it.
func Lines(h *history.History, now *snapshot.Snapshot, path string, span Span, ignoreSpace bool) ([]Line, error) {
	file, err := open(h, now, path)
	if err != nil {
		return nil, err
	}
	texts := linediff.Lines(file.data)
	first, last := cmp.Or(span.First, 1), min(cmp.Or(span.Last, len(texts)), len(texts))
	if span.First > len(texts) {
		return nil, fail.New("%q has no line %d; it has %d", path, span.First, len(texts)).Hint("leave out the number to see every line")
	}
	w, err := newWalk(h, make([]Line, last-first+1), ignoreSpace)
	if err != nil {
		return nil, err
	}
	defer w.close()
	if ignoreSpace {
		file.data = withoutSpace(file.data)
	}
	start := &trail{version: file, claims: make([]claim, len(w.lines))}
	for i := range w.lines {
		w.lines[i] = Line{Number: first + i, Text: texts[first+i-1]}
		start.claims[i] = claim{at: int32(first + i - 1), line: int32(i)}
	}
	if err = w.begin(start); err == nil || errors.Is(err, object.ErrMissing) {
		err = w.run(start)
	}
	if err != nil {
		return nil, fail.New("cannot follow %q back: %w", path, err).Hint("the store is damaged; list the steps that changed the file with: %s", fail.TM("log", "--", "PATH").In(h.Session.ID))
	}
	return w.lines, nil
}

// open reads the file, or says why it has no lines to blame.
func open(h *history.History, now *snapshot.Snapshot, path string) (*version, error) {
	file, err := now.Lookup(path)
	if err != nil {
		return nil, err
	}
	if file.IsZero() {
		return nil, absent(now, path, h.Session.ID)
	}
	v, err := readVersion(h.Store.DB, address{now.ID, path})
	switch {
	case err != nil:
		return nil, fmt.Errorf("read %q: %w", path, err)
	case file.Mode == object.Symlink:
		return nil, fail.New("%q is a symlink to %q", path, v.data).Hint("blame the file that it leads to")
	case linediff.IsBinary(v.data):
		return nil, fail.New("%q is binary, so it has no lines", path).Hint("list the steps that changed it with: %s", fail.TM("log", "--", "PATH").In(h.Session.ID))
	case bytes.Count(v.data, newline) > maxLines:
		return nil, fail.New("%q has more than %d lines", path, maxLines).Hint("find the steps that added some text with: %s", fail.TM("log", "-S", "TEXT").In(h.Session.ID))
	}
	return v, nil
}

func absent(now *snapshot.Snapshot, path, session string) error {
	dir, err := now.Folder(path)
	if err != nil {
		return err
	}
	if dir.Exists || path == "" {
		return fail.New("%q is a folder", cmp.Or(path, ".")).Hint("name a file in it")
	}
	switch reason, err := now.Coverage().Gap(path, false); {
	case err != nil:
		return err
	case reason == snapshot.Ignored:
		return fail.New("%q is ignored, so no snapshot holds it", path).Hint("see .gitignore, .tmignore and the ignored setting")
	case reason != "":
		return fail.New("%q is skipped: %s", path, reason).Hint("see what is not covered with: %s", fail.TM("status").In(session))
	}
	return fail.New("there is no file %q", path).Hint("if it was deleted or renamed, find the step with: %s", fail.TM("log", "--", "PATH").In(session)).
		Hint("or look in every session with: %s", fail.TM("recover", "PATH"))
}

// Span is a run of lines, counted from 1. A zero end is the file's own.
type Span struct{ First, Last int }

// spanSuffix also takes the column and the last colon with which compilers and grep print a place.
var spanSuffix = regexp.MustCompile(`^:(\d+)(?:([-,])(\d*)|:\d+)?:?$`)

// Split reads PATH, PATH:LINE, PATH:FIRST-LAST and PATH:FIRST-. Since a name may
// hold colons, the longest reading that names an existing path wins.
func Split(arg string, exists func(path string) bool) (string, Span, error) {
	var m []string
	path := arg
	for i := len(arg) - 1; i > 0; i-- {
		if suffix := spanSuffix.FindStringSubmatch(arg[i:]); suffix != nil && !exists(path) {
			path, m = arg[:i], suffix
		}
	}
	if m == nil {
		return arg, Span{}, nil
	}
	first, err := strconv.Atoi(m[1])
	span := Span{first, first}
	if m[2] != "" {
		span.Last = 0
	}
	if m[3] != "" && err == nil {
		span.Last, err = strconv.Atoi(m[3])
	}
	if err != nil || first < 1 || m[3] != "" && span.Last < first {
		return "", Span{}, fail.Usage("%q names no lines", arg).Hint("lines count from 1, as in PATH:12, PATH:12-20 or PATH:12-")
	}
	return path, span, nil
}
