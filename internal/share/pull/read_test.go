package pull

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/share/parcel"
)

// sent is a parcel of one state: a file under depth folders, each of which names the next twice.
type sent struct {
	step, manifest, file string
	depth                uint8
}

const plainStep = `"n":1,"kind":"tool","snapshot":"STATE"`

func (s sent) read(t *testing.T) (*session, *object.DB, error) {
	t.Helper()
	from, to := object.Open("/nonexistent/from"), object.Open("/nonexistent/to")
	from.KeepInMemory()
	to.KeepInMemory()
	batch := from.NewBatch()
	must := func(id object.ID, err error) object.ID {
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	blob := func(name, text string) object.Entry {
		return object.Entry{Name: name, Mode: object.File, ID: must(batch.Put(object.Blob, []byte(text)))}
	}
	tree := func(name string, entries ...object.Entry) object.Entry {
		return object.Entry{Name: name, Mode: object.Dir, ID: must(batch.Put(object.Tree, object.EncodeTree(entries)))}
	}
	files := tree(parcel.Files, blob(s.file, "text"))
	for range s.depth {
		a, b := files, files
		a.Name, b.Name = "a", "b"
		files = tree(parcel.Files, a, b)
	}
	state := must(snapshot.Put(batch, files.ID, must(snapshot.PutManifest(batch, []byte(s.manifest))))).String()
	top := tree("", blob(parcel.HeaderFile, `{"version":1,"session":"s"}`),
		blob(parcel.StepsFile, "{"+strings.ReplaceAll(s.step, "STATE", state)+"}\n"),
		tree(parcel.States, tree(state, files, blob(parcel.Manifest, s.manifest))))
	tip := must(batch.Put(object.Commit, object.EncodeCommit(object.CommitData{Tree: top.ID})))
	got, err := read(t.Context(), from, to, tip, "s", "pulled-s")
	return got, to, err
}

func withField(field string) sent { return sent{plainStep + "," + field, "{}", "f", 0} }

var hostile = map[sent]string{
	{plainStep, "{}", "..", 0}:                                "unsafe name",
	{plainStep, "{}", ".GiT", 1}:                              "unsafe name",
	{plainStep, "{}", "f", 60}:                                "over the limit",
	{plainStep, `{"folders":{"../x":{}}}`, "f", 0}:            "leaves the project",
	{plainStep, `{"folders":{"\"\\x2egit/x\"":{}}}`, "f", 0}:  "enters .git",
	{plainStep, `{"perms":{"f":"4755"}}`, "f", 0}:             "set-user-id",
	withField(`"cwd":"a/../.."`):                              "leaves the project",
	withField(`"parent":1`):                                   "parent",
	withField(`"head":"--output=x"`):                          "commit id",
	withField(`"status":"\u001b[2J"`):                         "keyword",
	withField(`"before":"` + object.EmptyTree.String() + `"`): "was not sent",
	withField(`"files_total":1,"files":[{"change":"A","path":"a","path_b64":"Z2l0fjEveA=="}]`): "enters .git",
}

func TestAHostileParcelIsRefused(t *testing.T) {
	for s, want := range hostile {
		if _, _, err := s.read(t); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v: got %v, want %q", s, err, want)
		}
	}
}

func TestWhatBelongsToTheAuthorsMachineIsDropped(t *testing.T) {
	got, _, err := withField(`"cwd":"/etc","shell":"./evil","of":"mine:3","paths":["/etc/x","ok"]`).read(t)
	if err != nil {
		t.Fatal(err)
	}
	if s := got.steps[0]; s.Cwd+s.Shell != "" || !s.Lossy || s.Of != "pulled-mine:3" || fmt.Sprint(s.Paths) != "[ok]" {
		t.Errorf("got %+v", s)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(plainStep, `{"skipped":{"a/.GIT":"x"}}`, "f", uint8(2))
	f.Add(`"n":2,"kind":"restore","before":"STATE","restore":{"verb":"undo","to":"s:1^"}`, "{}", "f", uint8(0))
	for s := range hostile {
		f.Add(s.step, s.manifest, s.file, s.depth)
	}
	f.Fuzz(func(t *testing.T, step, manifest, file string, depth uint8) {
		got, db, err := sent{step, manifest, file, depth}.read(t)
		if _, refused := errors.AsType[*refusal](err); refused {
			return
		} else if err != nil {
			t.Fatalf("neither read nor refused: %v", err)
		}
		for _, s := range got.steps {
			checkSafe(t, db, s)
		}
	})
}

func checkSafe(t *testing.T, db *object.DB, s timeline.Step) {
	t.Helper()
	snap, err := snapshot.Load(db, s.Snapshot)
	if err != nil {
		t.Fatal(err)
	}
	paths := append(s.Paths, s.Cwd)
	for _, f := range s.Files {
		paths = append(paths, f.Name(), f.OldName())
	}
	for path := range snap.Manifest().Folders {
		paths = append(paths, string(path))
	}
	for _, path := range paths {
		if p := "/" + strings.ToLower(path) + "/"; strings.HasPrefix(path, "/") || strings.Contains(p, "/../") || strings.Contains(p, "/.git/") {
			t.Errorf("%q got through", path)
		}
	}
}
