// Package push makes the parcel of a session, says what of it a remote lacks, and sends it.
package push

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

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
	Private  []int     `json:"private"`
	Excluded []string  `json:"excluded"`
	Findings []Finding `json:"findings"`
	UpToDate bool      `json:"up_to_date"`
	// Replaces says that the earlier push is dropped, since it holds what is now excluded.
	Replaces bool `json:"replaces"`
	// Unmatched lists the paths, newly excluded, that no snapshot has.
	Unmatched []string `json:"unmatched,omitempty"`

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
		Steps: []int{}, Prompts: []int{}, Outputs: []int{}, Files: []Version{}, Private: []int{}, Findings: []Finding{}}
	var err error
	if p.refs, err = List(ctx, r); err != nil {
		return nil, err
	}
	earlier, err := readEarlier(ctx, r, p.refs, p.Ref)
	if err != nil {
		return nil, err
	}
	ignored, err := ignoredSince(st.DB, steps, o.Now)
	if err != nil {
		return nil, err
	}
	header := parcel.Header{
		Version: parcel.Version, Session: session, Author: r.Author, OutputThrough: earlier.OutputThrough,
		Excluded: union(earlier.Excluded, append(ignored, o.Exclude.Paths...)), Withheld: union(earlier.Withheld, o.Exclude.Texts),
	}
	if o.Output {
		header.OutputThrough = steps[len(steps)-1].N
	}
	p.Excluded = append(append([]string{}, header.Excluded...), header.Withheld...)
	p.Replaces = !earlier.commit.IsZero() && len(p.Excluded) > len(earlier.Excluded)+len(earlier.Withheld)
	bases, err := published(ctx, r, p.refs, steps, st.Head())
	if err != nil {
		return nil, err
	}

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
	lacking, err := lacks(ctx, r, p.updates[p.Ref], parents)
	if err != nil {
		return nil, err
	}
	if p.Files, err = b.versions(lacking); err != nil {
		return nil, err
	}
	p.Unmatched = slices.DeleteFunc(slices.Clone(o.Exclude.Paths), func(path string) bool { return b.pruned[path] })
	p.Findings, err = scan(ctx, st.DB, p.Files, b.texts, o.Allow)
	return p, err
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

// Withdraw deletes a session's refs. refs is what List gave.
func Withdraw(ctx context.Context, r *remote.Remote, refs map[string]object.ID, ref string) error {
	gone := map[string]object.ID{ref: {}}
	if !refs[latestRef(ref)].IsZero() {
		gone[latestRef(ref)] = object.ID{}
	}
	return update(ctx, r, refs, gone)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func stepName(n int) string { return fmt.Sprint("step:", n) }
func turnName(n int) string { return fmt.Sprint("turn:", n) }
