// Package push makes the parcel of a session, says what of it a remote lacks, and sends it.
package push

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/share/parcel"
	"timemachine/internal/share/remote"
)

// Choice is paths, and calls and prompts as "step:N" and "turn:N".
type Choice struct{ Paths, Texts []string }

// Options say what goes.
type Options struct {
	Prompts, Output bool
	Exclude, Allow  Choice
	// Now is the project as it stands. What it ignores is excluded from every step.
	Now *snapshot.Snapshot
}

// Version is a version of a file that the remote lacks.
type Version struct {
	Path string `json:"path"`
	Step int    `json:"step"`
	Size int64  `json:"size"`
	id   object.ID
}

// Plan is what would leave.
type Plan struct {
	Session string `json:"session"`
	Ref     string `json:"ref"`
	Author  string `json:"author,omitempty"`
	// Steps, Prompts, Outputs and Files have only what the remote lacks.
	Steps   []int     `json:"steps"`
	Prompts []int     `json:"prompts"`
	Outputs []int     `json:"outputs"`
	Files   []Version `json:"files"`
	// Private lists those steps that go without their input and result.
	Private  []int    `json:"private"`
	Excluded []string `json:"excluded"`
	// Followed lists the paths that are newly excluded as another name or a copy of an excluded file.
	Followed []Echo `json:"followed"`
	// Quotes lists what leaves though it has lines of an excluded file.
	Quotes   []Echo    `json:"quotes"`
	Findings []Finding `json:"findings"`
	UpToDate bool      `json:"up_to_date"`
	// Replaces says that the earlier push is dropped, since it holds what is now excluded.
	Replaces bool `json:"replaces"`

	refs    map[string]object.ID // the remote's
	updates map[string]object.ID
}

// RefOf names a session's ref. The moment at which it began tells it from anyone else's of that id.
func RefOf(session string, steps []timeline.Step) string {
	began := slices.MinFunc(steps, func(a, b timeline.Step) int { return a.Time.Compare(b.Time) })
	return parcel.Ref(session, timeline.Hash([]byte(began.Time.UTC().Format(time.RFC3339Nano) + began.CallID))[:8])
}

// Prepare builds and scans the parcel in the scratch repository. It only reads the remote. There is at least one step.
func Prepare(ctx context.Context, st *store.Store, r *remote.Remote, steps []timeline.Step, turns map[int]timeline.Turn, o Options) (*Plan, error) {
	session := steps[0].Session
	p := &Plan{Session: session, Ref: RefOf(session, steps), Author: r.Author,
		Steps: []int{}, Prompts: []int{}, Outputs: []int{}, Files: []Version{}, Private: []int{},
		Followed: []Echo{}, Quotes: []Echo{}, Findings: []Finding{}}
	var err error
	if p.refs, err = List(ctx, r); err != nil {
		return nil, err
	}
	earlier, err := readEarlier(ctx, r, p.refs, p.Ref)
	if err != nil {
		return nil, err
	}
	bases, err := published(ctx, r, p.refs, steps, st.Head())
	if err != nil {
		return nil, err
	}
	excluded, lines, err := p.exclude(ctx, st, r, steps, earlier.Excluded, bases, o)
	if err != nil {
		return nil, err
	}
	header := parcel.Header{
		Version: parcel.Version, Session: session, Author: r.Author, OutputThrough: earlier.OutputThrough,
		Excluded: excluded, Withheld: union(earlier.Withheld, o.Exclude.Texts),
	}
	if o.Output {
		header.OutputThrough = steps[len(steps)-1].N
	}
	p.Excluded = append(append([]string{}, header.Excluded...), header.Withheld...)
	p.Replaces = !earlier.commit.IsZero() && len(p.Excluded) > len(earlier.Excluded)+len(earlier.Withheld)

	b := newBuilder(st, r, header)
	defer b.close()
	tree, err := b.build(p, steps, turns, earlier, o)
	if object.IsLoss(err) {
		return nil, fail.New("part of the session is lost: %w", err).Hint("check the history: %s", fail.TM("verify"))
	} else if err != nil {
		return nil, err
	}
	if p.UpToDate = tree == earlier.tree; p.UpToDate {
		return p, nil
	}
	if p.Replaces {
		earlier.commit, earlier.latest = object.ID{}, object.ID{}
	}
	parents := append([]object.ID{earlier.commit}, bases...)
	p.updates = map[string]object.ID{p.Ref: b.commit(tree, parents, 0)}
	if !r.Bundle {
		// Git sends a file as a difference only from one at the same path, and names each by the newest commit that has it.
		p.updates[latestRef(p.Ref)] = b.commit(b.latest(), append([]object.ID{earlier.latest}, bases...), 1)
	}
	if err := cmp.Or(b.batch.Commit(), r.Borrow(st.DB.Dir()+"/objects")); err != nil {
		return nil, err
	}
	lacking, err := objects(ctx, r, []object.ID{p.updates[p.Ref]}, parents)
	if err != nil {
		return nil, err
	}
	if p.Files, err = b.versions(lacking); err != nil {
		return nil, err
	}
	if p.Quotes, err = lines.quotes(st.DB, p.Files, b.texts); err != nil {
		return nil, err
	}
	p.Findings, err = scan(ctx, st.DB, p.Files, b.texts, o.Allow)
	return p, err
}

// exclude returns every path that stays here, and the lines to look out for. earlier is what the last push left out.
func (p *Plan) exclude(ctx context.Context, st *store.Store, r *remote.Remote, steps []timeline.Step, earlier []string, bases []object.ID, o Options) ([]string, excludedLines, error) {
	chosen := union(earlier, o.Exclude.Paths)
	changes, err := changesOf(st.DB, steps, o.Now)
	if err != nil {
		return nil, nil, err
	}
	ignored, err := ignoredSince(changes, o.Now)
	if err != nil || len(chosen)+len(ignored) == 0 {
		return nil, nil, err
	}
	chosen = slices.DeleteFunc(chosen, func(path string) bool {
		return slices.Contains(ignored, path) && !slices.Contains(o.Exclude.Paths, path)
	})
	l, err := newLineage(st.DB, changes)
	if err != nil {
		return nil, nil, err
	}
	public, err := objects(ctx, r, bases, nil, "--no-walk")
	if err != nil {
		return nil, nil, err
	}
	// A slip, or a pattern, must not send the file that was meant.
	for _, path := range o.Exclude.Paths {
		if len(l.filesIn([]string{path})) == 0 && !disk.Exists(filepath.Join(st.Root, path)) && !slices.Contains(earlier, path) {
			return nil, nil, fail.New("nothing was sent: neither the session nor the project has %q", path).
				Hint("--exclude takes the path of a file or folder, and no pattern")
		}
	}
	if err := l.addUnrecorded(st.Root, chosen, o.Now); err != nil {
		return nil, nil, err
	}
	p.Followed = l.follow(chosen, ignored, public)
	for _, e := range p.Followed {
		chosen = append(chosen, e.Name)
	}
	// An ignored folder is most often a build's output, which shares lines with its source.
	lines, err := l.linesOf(slices.Concat(chosen, slices.DeleteFunc(slices.Clone(ignored), func(path string) bool { return l.versions[path] == nil })), public)
	return union(chosen, ignored), lines, err
}

// Send makes the remote hold the plan's parcel. It refuses one with findings.
func (p *Plan) Send(ctx context.Context, r *remote.Remote) error {
	if len(p.Findings) > 0 {
		return fail.Refused("nothing was sent: it may hold secrets")
	}
	if p.UpToDate {
		return nil
	}
	return update(ctx, r, p.refs, p.updates)
}

// Held lists those of a session's refs that the remote has. refs is what List gave.
func Held(refs map[string]object.ID, ref string) []string {
	return slices.DeleteFunc([]string{ref, latestRef(ref)}, func(name string) bool { return refs[name].IsZero() })
}

// Withdraw deletes a session's refs.
func Withdraw(ctx context.Context, r *remote.Remote, refs map[string]object.ID, ref string) error {
	gone := map[string]object.ID{}
	for _, name := range Held(refs, ref) {
		gone[name] = object.ID{}
	}
	return update(ctx, r, refs, gone)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func stepName(n int) string { return fmt.Sprint("step:", n) }
func turnName(n int) string { return fmt.Sprint("turn:", n) }
