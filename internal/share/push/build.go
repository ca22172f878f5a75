package push

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/share/parcel"
	"timemachine/internal/share/remote"
)

// state is a snapshot, and the form in which it leaves.
type state struct {
	own      *snapshot.Snapshot
	coverage *snapshot.Coverage
	id, tree object.ID
	step     int // the first that has it
}

// builder writes a parcel's objects into the scratch repository.
type builder struct {
	st      *store.Store
	header  parcel.Header
	db      *object.DB
	batch   *object.Batch
	began   time.Time
	states  map[object.ID]*state
	order   []*state
	last    *state
	folders map[object.ID]object.ID // by the id that a state leaves under
	left    pathSet                 // header.Excluded
	texts   []text
}

func newBuilder(st *store.Store, r *remote.Remote, header parcel.Header) *builder {
	db := object.Open(r.Dir)
	return &builder{st: st, header: header, db: db, batch: db.NewBatch(), began: time.Now(),
		states: map[object.ID]*state{}, folders: map[object.ID]object.ID{}, left: setOf(header.Excluded)}
}

func (b *builder) close() {
	b.batch.Abort()
	_ = b.db.Close() // what was written is committed, or unwanted
}

func (b *builder) put(kind object.Kind, data []byte) object.ID {
	id, _ := b.batch.Put(kind, data) // Commit fails if any write did
	return id
}

func (b *builder) file(name string, data []byte) object.Entry {
	return object.Entry{Name: name, Mode: object.File, ID: b.put(object.Blob, data)}
}

func (b *builder) tree(entries ...object.Entry) object.ID {
	entries = slices.DeleteFunc(entries, func(e object.Entry) bool { return e.ID == object.EmptyTree })
	return b.put(object.Tree, object.EncodeTree(entries))
}

func folder(name string, id object.ID) object.Entry {
	return object.Entry{Name: name, Mode: object.Dir, ID: id}
}

func (b *builder) commit(tree object.ID, parents []object.ID, later int64) object.ID {
	data := fmt.Appendf(nil, "tree %s\n", tree)
	for _, id := range parents {
		if !id.IsZero() {
			data = fmt.Appendf(data, "parent %s\n", id)
		}
	}
	who := fmt.Sprintf("Time Machine <tm@localhost> %d +0000", b.began.Unix()+later)
	return b.put(object.Commit, fmt.Appendf(data, "author %s\ncommitter %s\n\nSession %s\n", who, who, b.header.Session))
}

// latest is the session's last files, at the paths that they have in the project's repository.
func (b *builder) latest() object.ID {
	if b.last == nil || b.last.tree == object.EmptyTree {
		return b.tree()
	}
	tree := b.last.tree
	if repo, ok := b.st.Repo(); ok {
		for dir := b.st.Root; len(dir) > len(repo.Top); dir = filepath.Dir(dir) {
			tree = b.tree(folder(filepath.Base(dir), tree))
		}
	}
	return tree
}

// build returns the parcel's tree, and notes in p which of its lines are new.
func (b *builder) build(p *Plan, steps []timeline.Step, turns map[int]timeline.Turn, e *earlier, o Options) (object.ID, error) {
	if p.Replaces {
		clear(e.lines)
	}
	var stepLines, turnLines []byte
	for _, step := range steps {
		for _, id := range []object.ID{step.Before, step.Snapshot} {
			if err := b.addState(id, &step); err != nil {
				return object.ID{}, fmt.Errorf("step %d: %w", step.N, err)
			}
		}
	}
	var current *state
	if len(b.order) > 0 {
		current = b.order[0]
	}
	for _, step := range steps {
		around := []*state{cmp.Or(b.states[step.Before], current), cmp.Or(b.states[step.Snapshot], current)}
		current = around[1]
		sent, private := b.redact(step, around)
		line, err := words.JSON(sent)
		if err != nil {
			return object.ID{}, err
		}
		line = append(line, '\n')
		if stepLines = append(stepLines, line...); e.lines[string(line)] {
			continue
		}
		p.Steps = append(p.Steps, step.N)
		if private {
			p.Private = append(p.Private, step.N)
		} else if sent.Result != "" {
			p.Outputs = append(p.Outputs, step.N)
		}
		b.texts = append(b.texts, text{Finding{Step: &step.N, Path: b.soleFile(&step), In: "call"}, plain(line)})
	}
	for _, n := range slices.Sorted(maps.Keys(turns)) {
		turn := timeline.Turn{N: n, Time: turns[n].Time, Prompt: timeline.Text{Len: turns[n].Prompt.Len}}
		old, wasSent := e.prompts[n]
		switch {
		case slices.Contains(b.header.Withheld, turnName(n)):
		case wasSent:
			turn.Prompt = old
		case o.Prompts && turns[n].Prompt.Text != "":
			turn.Prompt, p.Prompts = turns[n].Prompt, append(p.Prompts, n)
			b.texts = append(b.texts, text{Finding{Turn: n, In: "prompt"}, turn.Prompt.Text})
		}
		line, err := words.JSON(turn)
		if err != nil {
			return object.ID{}, err
		}
		turnLines = append(append(turnLines, line...), '\n')
	}
	header, err := words.JSON(b.header)
	var states []object.Entry
	for id, tree := range b.folders {
		states = append(states, folder(id.String(), tree))
	}
	return b.tree(b.file(parcel.HeaderFile, append(header, '\n')), b.file(parcel.StepsFile, stepLines),
		b.file(parcel.TurnsFile, turnLines), folder(parcel.States, b.tree(states...))), err
}

func (b *builder) excluded(path string) bool { return b.left.covers(path) }

// addState leaves out the excluded paths, and the ignore rules that the tree does not hold, which are private files.
func (b *builder) addState(id object.ID, step *timeline.Step) error {
	if known := b.states[id]; known != nil {
		b.last = known
		return nil
	}
	if id.IsZero() {
		return nil
	}
	own, err := snapshot.Load(b.st.DB, id)
	if step.Expired && object.IsLoss(err) {
		return nil
	} else if err != nil {
		return err
	}
	s := &state{own: own, coverage: own.Coverage(), step: step.N}
	if s.tree, err = b.prune(own.Tree, ""); err != nil {
		return err
	}
	m := snapshot.Manifest{
		Folders: without(b, own.Manifest().Folders), Perms: without(b, own.Manifest().Perms), Skipped: without(b, own.Manifest().Skipped),
	}
	for _, path := range b.header.Excluded {
		m.Skipped[snapshot.Name(path)] = "left out by the sender"
	}
	encoded, err := m.Encode()
	if err != nil {
		return err
	}
	manifest, err := snapshot.PutManifest(b.batch, encoded)
	if err != nil {
		return err
	}
	if s.id, err = snapshot.Put(b.batch, s.tree, manifest); err != nil {
		return err
	}
	b.folders[s.id] = b.tree(b.file(parcel.Manifest, encoded), folder(parcel.Files, s.tree))
	b.states[id], b.order, b.last = s, append(b.order, s), s
	return nil
}

func without[V any](b *builder, all snapshot.ByName[V]) snapshot.ByName[V] {
	kept := snapshot.ByName[V]{}
	for path, value := range all {
		if !b.excluded(string(path)) {
			kept[path] = value
		}
	}
	return kept
}

func (b *builder) prune(tree object.ID, dir string) (object.ID, error) {
	if !slices.ContainsFunc(b.header.Excluded, func(path string) bool { return dir == "" || strings.HasPrefix(path, dir+"/") }) {
		return tree, nil
	}
	entries, err := b.st.DB.ReadTree(tree)
	if err != nil {
		return tree, err
	}
	var kept []object.Entry
	for _, e := range entries {
		path := snapshot.Join(dir, e.Name)
		if b.excluded(path) {
			continue
		}
		if e.Mode == object.Dir {
			if e.ID, err = b.prune(e.ID, path); err != nil {
				return tree, err
			}
		}
		kept = append(kept, e)
	}
	return b.tree(kept...), nil
}

// versions finds each path at which a lacking file stands, with the first step that has it there.
func (b *builder) versions(lacking map[object.ID]bool) ([]Version, error) {
	found, seen := []Version{}, map[Version]bool{}
	before, err := snapshot.Load(b.st.DB, object.ID{})
	if err != nil {
		return nil, err
	}
	for _, s := range b.order {
		changes, _, err := snapshot.Compare(before, s.own)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			v := Version{Path: c.Path, id: c.New.ID}
			if !lacking[v.id] || seen[v] || b.excluded(v.Path) {
				continue
			}
			seen[v], v.Step = true, s.step
			if v.Size, err = b.st.DB.Size(v.id); err != nil {
				return nil, err
			}
			found = append(found, v)
		}
		before = s.own
	}
	return found, nil
}
