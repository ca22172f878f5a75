package suspect

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"timemachine/internal/base/linediff"
	"timemachine/internal/cause/outline"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Bounds on reading, which keep a ranking quick in a project of any size.
const (
	maxFileBytes    = 1 << 20
	maxChangedBytes = 4 << 20
	maxContextBytes = 2 << 20
	maxContextFiles = 1000
)

// project is the files that the failing run saw, read on demand.
type project struct {
	db     *object.DB
	paths  []string
	blobs  map[string]object.ID
	byBase map[string][]string
	byStem map[string][]string // code only, in lower case
	byDir  map[string][]string // code only

	outlines map[string]*outline.File
	loaded   []*outline.File
	spent    int64
	packages map[string]string // a Go module's or npm package's name → its folder
	imported map[*outline.File][]string
	// err is the first failure to read the store.
	err error
}

func openProject(db *object.DB, files *snapshot.Snapshot) (*project, error) {
	p := &project{
		db: db, blobs: map[string]object.ID{}, byBase: map[string][]string{}, byStem: map[string][]string{},
		byDir: map[string][]string{}, outlines: map[string]*outline.File{}, imported: map[*outline.File][]string{},
	}
	return p, files.Walk(nil, func(file string, f snapshot.File) error {
		base := snapshot.Base(file)
		p.paths, p.blobs[file], p.byBase[base] = append(p.paths, file), f.ID, append(p.byBase[base], file)
		if outline.LanguageOf(base).IsCode() {
			stem, dir := strings.ToLower(outline.Stem(base)), path.Dir(file)
			p.byStem[stem], p.byDir[dir] = append(p.byStem[stem], file), append(p.byDir[dir], file)
		}
		return nil
	})
}

// read returns a blob, unless it is too large or binary. An absent file is empty.
func (p *project) read(id object.ID) (data []byte, ok bool) {
	if id.IsZero() {
		return nil, true
	}
	size, err := p.db.Size(id)
	if err == nil && size <= maxFileBytes {
		_, data, err = p.db.Read(id)
	}
	p.err = cmp.Or(p.err, err)
	if err != nil || size > maxFileBytes || linediff.IsBinary(data) {
		return nil, false
	}
	return data, true
}

// outline returns a file's outline, or nil once the bounds are reached.
func (p *project) outline(file string) *outline.File {
	if f, ok := p.outlines[file]; ok || p.spent > maxContextBytes || len(p.loaded) > maxContextFiles {
		return f
	}
	data, _ := p.read(p.blobs[file])
	p.spent += int64(len(data))
	return p.keep(outline.Parse(file, data))
}

func (p *project) keep(f *outline.File) *outline.File {
	p.outlines[f.Path], p.loaded = f, append(p.loaded, f)
	return f
}

// endingIn lists the files whose path ends in a relative one.
func (p *project) endingIn(tail string) (files []string) {
	for _, file := range p.byBase[path.Base(tail)] {
		if strings.HasSuffix("/"+file, "/"+tail) {
			files = append(files, file)
		}
	}
	return files
}

// neighbours lists the files whose definitions f can use: those it imports,
// and those that its language lets it see without saying.
func (p *project) neighbours(f *outline.File) []string {
	files, ok := p.imported[f]
	if ok {
		return files
	}
	switch f.Language {
	case outline.Go:
		files = slices.Clone(p.byDir[path.Dir(f.Path)])
	case outline.Python:
		if fixtures := path.Join(path.Dir(f.Path), "conftest.py"); !p.blobs[fixtures].IsZero() {
			files = append(files, fixtures)
		}
	case outline.Rust, outline.Braces, outline.Script:
		seen := map[string]bool{}
		for _, t := range f.Tokens {
			if word := strings.ToLower(outline.Stem(t.Text)); t.Kind != outline.Mark && !seen[word] {
				seen[word] = true
				files = append(append(files, nearest(f.Path, p.byStem[word])...), nearest(f.Path, p.endingIn(word+"/mod.rs"))...)
			}
		}
		if f.Language == outline.Rust {
			files = append(files, nearest(f.Path, p.endingIn("src/lib.rs"))...)
		}
	}
	for _, i := range f.Imports {
		files = append(files, p.resolve(f, i.Module)...)
	}
	slices.Sort(files)
	p.imported[f] = slices.Compact(files)
	return p.imported[f]
}

// resolve lists the project's files that an import in f stands for.
func (p *project) resolve(f *outline.File, module string) []string {
	place, known := path.Join(path.Dir(f.Path), module), strings.HasPrefix(module, ".")
	for name := module; !known && name != "." && name != "/"; name = path.Dir(name) {
		var dir string
		if dir, known = p.packageFolders()[name]; known {
			place = path.Join(dir, module[len(name):])
		}
	}
	switch {
	case f.Language == outline.Go && known:
		return slices.DeleteFunc(slices.Clone(p.byDir[place]), outline.IsTest)
	case f.Language == outline.Go:
		return nil
	case known && f.Language != outline.Python || strings.HasPrefix(module, "."):
		return p.moduleAt(place, f.Language)
	}
	// The folders that are searched for it are set outside the source, so any may be one.
	module = strings.TrimLeft(module, "@~#/")
	var files []string
	for _, tail := range spellings(module, f.Language) {
		files = append(files, p.endingIn(tail)...)
	}
	return nearest(f.Path, files)
}

func (p *project) moduleAt(place string, language outline.Language) []string {
	tries := spellings(place, language)
	if main := p.manifest(path.Join(place, "package.json")).Main; main != "" {
		tries = append(tries, spellings(path.Join(place, main), language)...)
	}
	for _, file := range append(tries, spellings(path.Join(place, "src"), language)...) {
		if !p.blobs[file].IsZero() {
			return []string{file}
		}
	}
	return nil
}

// spellings lists the files that a module may be kept in.
func spellings(module string, language outline.Language) []string {
	if language == outline.Python {
		return []string{module + ".py", path.Join(module, "__init__.py")}
	}
	files := []string{module, module + ".json", module + ".rb"}
	for _, stem := range []string{strings.TrimSuffix(module, ".js"), path.Join(module, "index")} {
		for _, extension := range []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs"} {
			files = append(files, stem+extension)
		}
	}
	return files
}

type manifest struct{ Name, Main string }

func (p *project) manifest(file string) (m manifest) {
	if data, _ := p.read(p.blobs[file]); data != nil {
		_ = json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &m) // a broken one names nothing
	}
	return m
}

func (p *project) packageFolders() map[string]string {
	if p.packages != nil {
		return p.packages
	}
	p.packages = map[string]string{}
	for _, file := range head(p.byBase["package.json"], maxContextFiles) {
		p.packages[p.manifest(file).Name] = path.Dir(file)
	}
	for _, file := range head(p.byBase["go.mod"], maxContextFiles) {
		data, _ := p.read(p.blobs[file])
		for line := range strings.Lines(string(data)) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
				p.packages[strings.Trim(words[1], `"`)] = path.Dir(file)
			}
		}
	}
	delete(p.packages, "")
	return p.packages
}

// nearest keeps the files that share the most folders with from.
func nearest(from string, files []string) (best []string) {
	most := 0
	for _, file := range files {
		switch shared := sharedFolders(from, file); {
		case shared > most:
			most, best = shared, []string{file}
		case shared == most:
			best = append(best, file)
		}
	}
	return best
}

func sharedFolders(a, b string) (n int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			n++
		}
	}
	return n
}

func head[T any](list []T, n int) []T { return list[:min(len(list), n)] }
