package push

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/share/parcel"
	"timemachine/internal/share/remote"
)

// latestRef names the commit that holds a session's last files at their own paths.
func latestRef(ref string) string {
	return "refs/tm-latest/" + strings.TrimPrefix(ref, parcel.RefPrefix)
}

// List returns the remote's refs. It refuses a bundle that holds anything but sessions, since a push rewrites it.
func List(ctx context.Context, r *remote.Remote) (map[string]object.ID, error) {
	if r.Missing() {
		return map[string]object.ID{}, nil
	}
	refs, err := r.List(ctx)
	for ref := range refs {
		if _, _, ours := parcel.ParseRef(ref); r.Bundle && !ours {
			return nil, fail.Refused("%s holds %s, which is no session", r.Name, ref).Hint("name a new file")
		}
	}
	return refs, err
}

// earlier is the session as the remote has it.
type earlier struct {
	parcel.Header
	commit, tree, latest object.ID
	// lines has every line of the steps and the turns.
	lines   map[string]bool
	prompts map[int]timeline.Text
}

func readEarlier(ctx context.Context, r *remote.Remote, refs map[string]object.ID, ref string) (*earlier, error) {
	e := &earlier{commit: refs[ref], lines: map[string]bool{}, prompts: map[int]timeline.Text{}}
	if e.commit.IsZero() {
		return e, nil
	}
	wanted := []string{ref}
	if e.latest = refs[latestRef(ref)]; !e.latest.IsZero() {
		wanted = append(wanted, latestRef(ref))
	}
	if err := r.Fetch(ctx, wanted...); err != nil {
		return nil, err
	}
	read := func(name string) ([]byte, error) {
		return r.Git(ctx, nil, "cat-file", "blob", e.commit.String()+":"+name)
	}
	commit, commitErr := r.DB.ReadCommit(e.commit)
	header, headerErr := read(parcel.HeaderFile)
	steps, stepsErr := read(parcel.StepsFile)
	turns, turnsErr := read(parcel.TurnsFile)
	if err := cmp.Or(commitErr, headerErr, stepsErr, turnsErr, json.Unmarshal(header, &e.Header)); err != nil {
		return nil, fail.New("cannot read the earlier push at %s: %w", ref, err).Hint("take it away with --withdraw, and push again")
	}
	if e.Version > parcel.Version {
		return nil, fail.New("a newer release pushed %s", ref).Hint("update Time Machine")
	}
	e.tree = commit.Tree
	for line := range bytes.Lines(steps) {
		e.lines[string(line)] = true
	}
	for line := range bytes.Lines(turns) {
		var turn timeline.Turn
		if json.Unmarshal(line, &turn) == nil && turn.Prompt.Text != "" {
			e.prompts[turn.N] = turn.Prompt
		}
	}
	return e, nil
}

// published returns the latest commits that the remote shares with the project, as the session found and left it.
// The parcel leans on them. A commit that the remote lacks is never among them, and so never leaves.
func published(ctx context.Context, r *remote.Remote, refs map[string]object.ID, steps []timeline.Step, now string) ([]object.ID, error) {
	if r.Bundle || r.Lender == "" {
		return nil, nil
	}
	var heads []object.ID
	for _, head := range append([]timeline.Step{{Head: now}}, steps...) {
		if id, err := object.ParseID(head.Head); err == nil && !slices.Contains(heads, id) && holds(r, id) {
			heads = append(heads, id)
		}
	}
	if len(heads) == 0 {
		return nil, nil
	}
	var unknown []string
	for ref, id := range refs {
		if strings.HasPrefix(ref, "refs/heads/") && !holds(r, id) {
			unknown = append(unknown, ref)
		}
	}
	bases, whole, err := boundary(ctx, r, refs, heads)
	// A branch that others have moved on hides what lies behind it. If it cannot be fetched, more is scanned and sent.
	if err == nil && !whole && len(unknown) > 0 && r.Fetch(ctx, unknown...) == nil {
		bases, _, err = boundary(ctx, r, refs, heads)
	}
	return bases, err
}

func holds(r *remote.Remote, id object.ID) bool {
	_, err := r.DB.ReadCommit(id)
	return err == nil
}

// boundary also says whether the remote has every head.
func boundary(ctx context.Context, r *remote.Remote, refs map[string]object.ID, heads []object.ID) (bases []object.ID, whole bool, err error) {
	var question strings.Builder
	for _, id := range heads {
		fmt.Fprintln(&question, id)
	}
	for _, id := range refs {
		if holds(r, id) {
			fmt.Fprintf(&question, "^%s\n", id)
		}
	}
	out, err := r.Git(ctx, strings.NewReader(question.String()), "rev-list", "--boundary", "--stdin")
	if err != nil {
		return nil, false, fmt.Errorf("comparing the project's commits with %s: %w", r.Name, err)
	}
	bases = slices.Clone(heads)
	for word := range strings.FieldsSeq(string(out)) {
		hex, shared := strings.CutPrefix(word, "-")
		id, err := object.ParseID(hex)
		if err != nil {
			return nil, false, err
		}
		if bases = slices.DeleteFunc(bases, func(base object.ID) bool { return base == id }); shared {
			bases = append(bases, id)
		}
	}
	return bases, len(out) == 0, nil
}

// objects asks git which objects it would send for tips to someone who has the commits known.
func objects(ctx context.Context, r *remote.Remote, tips, known []object.ID, options ...string) (map[object.ID]bool, error) {
	question := ""
	for _, id := range tips {
		question += id.String() + "\n"
	}
	for _, id := range known {
		if !id.IsZero() {
			question += "^" + id.String() + "\n"
		}
	}
	out, err := r.Git(ctx, strings.NewReader(question), append([]string{"rev-list", "--objects", "--no-object-names", "--stdin"}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("listing what %s lacks: %w", r.Name, err)
	}
	lacking := map[object.ID]bool{}
	for hex := range strings.FieldsSeq(string(out)) {
		id, err := object.ParseID(hex)
		if err != nil {
			return nil, err
		}
		lacking[id] = true
	}
	return lacking, nil
}

// update moves refs, or for a zero id deletes them, unless they have changed since they were listed.
func update(ctx context.Context, r *remote.Remote, refs, updates map[string]object.ID) error {
	if r.Bundle {
		return rewriteBundle(ctx, r, refs, updates)
	}
	args, specs := []string{"push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"}, []string{"--", remote.Alias}
	for ref, id := range updates {
		old, _ := refs[ref].MarshalText() // it cannot fail, and is empty for none
		next, _ := id.MarshalText()
		args, specs = append(args, "--force-with-lease="+ref+":"+string(old)), append(specs, string(next)+":"+ref)
	}
	hint := "try again, or push to a .bundle file"
	_, err := r.Git(ctx, nil, slices.Concat(args, []string{"--atomic"}, specs)...)
	if err != nil && strings.Contains(err.Error(), "--atomic") { // the server cannot move both refs or none
		hint = "a part may have gone through; " + hint
		_, err = r.Git(ctx, nil, append(args, specs...)...)
	}
	if err != nil {
		return fail.New("cannot push to %s: %w", r.Name, err).Hint("%s", hint)
	}
	return nil
}

// rewriteBundle keeps the other sessions in the file, and removes a file that is left with none.
func rewriteBundle(ctx context.Context, r *remote.Remote, listed, updates map[string]object.ID) error {
	folder, err := os.Open(filepath.Dir(r.URL))
	if err != nil {
		return fail.New("cannot write %s: %w", r.Name, err).Hint("name a file in a folder that exists")
	}
	defer folder.Close()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	refs, err := List(ctx, r)
	if err == nil {
		err = r.Fetch(ctx, slices.Collect(maps.Keys(refs))...)
	}
	if err != nil {
		return err
	}
	for ref, id := range updates {
		if refs[ref] != listed[ref] {
			return fail.New("%s changed meanwhile", r.Name).Hint("try again")
		}
		if refs[ref] = id; id.IsZero() {
			delete(refs, ref)
		} else if err := r.DB.SetRef(ref, id); err != nil {
			return err
		}
	}
	if len(refs) == 0 {
		return os.Remove(r.URL)
	}
	// Git writes the file under another name first.
	if _, err := r.Git(ctx, nil, append([]string{"bundle", "create", "--quiet", r.URL}, slices.Sorted(maps.Keys(refs))...)...); err != nil {
		return fail.New("cannot write %s: %w", r.Name, err)
	}
	return disk.Sync(r.URL)
}
