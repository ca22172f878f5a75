package suspect

import (
	"math"
	"path"
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
)

// How much of the belief that code runs is carried across one link.
const (
	perCall   = 0.75
	perMember = 0.2  // from a type to a method that nothing is seen to call
	unrelated = 0.4  // to a name in a file that the caller does not import
	builtIn   = 0.15 // to a namesake of one of the language's own methods
	faintest  = 0.01
	// maxNamesakes is where a name stops saying anything.
	maxNamesakes = 30
)

// graph links definitions by the names that they use. It knows no types, so a
// name leads to every definition of it, the more weakly the more there are.
type graph struct {
	p       *project
	byName  map[string][]*outline.Definition
	members map[*outline.Definition][]*outline.Definition
	links   map[*outline.Definition][]link
	bound   map[*outline.File]map[string][]*outline.File
	// imports is how many imports away from a failing test's file each file is.
	imports map[string]int
}

type link struct {
	to     *outline.Definition
	weight float64
}

// callPath is the strongest way from a test to a definition.
type callPath struct {
	strength float64
	from     *outline.Definition
}

func newGraph(p *project, s *locatedFailure) *graph {
	g := &graph{
		p: p, byName: map[string][]*outline.Definition{}, members: map[*outline.Definition][]*outline.Definition{},
		links: map[*outline.Definition][]link{}, bound: map[*outline.File]map[string][]*outline.File{}, imports: map[string]int{},
	}
	queue := slices.Clone(s.testFiles)
	for _, f := range queue {
		g.imports[f.Path] = 0
	}
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, file := range p.neighbours(from) {
			if _, seen := g.imports[file]; seen || g.imports[from.Path] > 0 && outline.IsTest(file) && from.Language == outline.Go {
				continue
			}
			g.imports[file] = g.imports[from.Path] + 1
			if f := p.outline(file); f != nil {
				queue = append(queue, f)
			}
		}
	}
	for _, f := range p.loaded {
		for _, d := range f.Definitions[1:] {
			g.byName[d.Name] = append(g.byName[d.Name], d)
			g.members[d.Parent] = append(g.members[d.Parent], d)
		}
	}
	for _, f := range p.loaded {
		for _, d := range f.Definitions {
			for _, owner := range head(g.byName[d.Receiver], maxNamesakes) {
				if owner.Receiver == "" && path.Dir(owner.File.Path) == path.Dir(f.Path) {
					g.members[owner] = append(g.members[owner], d)
				}
			}
		}
	}
	return g
}

// from follows the links from a test.
func (g *graph) from(test *outline.Definition) map[*outline.Definition]callPath {
	callPaths := map[*outline.Definition]callPath{test: {strength: 1}}
	for queue := []*outline.Definition{test}; len(queue) > 0; queue = queue[1:] {
		d := queue[0]
		here := callPaths[d].strength
		for _, l := range g.linksOf(d) {
			if strength := here * l.weight; strength > faintest && strength > callPaths[l.to].strength {
				callPaths[l.to], queue = callPath{strength, d}, append(queue, l.to)
			}
		}
	}
	return callPaths
}

func (g *graph) linksOf(d *outline.Definition) []link {
	links, ok := g.links[d]
	if ok {
		return links
	}
	f, inTest := d.File, outline.IsTest(d.File.Path)
	weight := perCall
	if inTest {
		weight = 0.95 // helpers and tables are part of the test
	}
	if d.Parent == nil && !inTest {
		// A module that gathers many others says little about each.
		weight /= math.Sqrt(float64(max(1, len(f.Imports))))
	}
	seen := map[[2]string]bool{}
	use := func(owner, name string) {
		if key := [2]string{owner, name}; !seen[key] && !outline.IsKeyword(name) {
			seen[key] = true
			links = append(links, g.meanings(d, owner, name, weight)...)
		}
	}
	for i, t := range d.Tokens {
		switch {
		case t.Kind == outline.Text && (strings.Contains(t.Text, "{") || inTest) && len(t.Text) < 200:
			// Templates hold code, and tests look things up by name.
			for _, word := range outline.Words(t.Text) {
				if !seen[[2]string{"'", word}] && (word == t.Text || strings.Contains(t.Text, "{")) {
					seen[[2]string{"'", word}] = true
					links = append(links, g.meanings(d, "", word, weight*0.7)...)
				}
			}
		case t.Kind != outline.Name, t.Text == d.Name && t.Line == d.First:
		case i > 1 && d.Tokens[i-1].Is("."):
			use(d.Tokens[i-2].Text+".", t.Text)
		case d.Parent != nil || !inTest:
			use("", t.Text)
		}
	}
	for _, member := range g.members[d] {
		switch {
		case member.Name == "constructor", member.Name == "__init__", d.Test, inTest && strings.HasPrefix(strings.ToLower(member.Name), "setup"):
			links = append(links, link{member, 0.95})
		case d.Parent == nil && !inTest && fold(member.Name) == fold(outline.Stem(f.Path)):
			links = append(links, link{member, 0.9})
		case !member.Test && !inTest:
			links = append(links, link{member, perMember})
		}
	}
	if f.Language == outline.Go {
		// Nothing calls init, but whoever reads a variable that it sets depends on it.
		for _, setUp := range head(g.byName["init"], maxNamesakes) {
			if path.Dir(setUp.File.Path) == path.Dir(f.Path) && assigns(setUp, d.Name) {
				links = append(links, link{setUp, 0.95})
			}
		}
	}
	if inTest && d.Parent != nil && d.Parent.Parent != nil {
		links = append(links, link{d.Parent, 0.7}) // the group's set-up
	}
	g.links[d] = links
	return links
}

// assigns reports whether a line of d begins by setting a variable, or a part of it.
func assigns(d *outline.Definition, name string) bool {
	for i, t := range d.Tokens[:max(0, len(d.Tokens)-1)] {
		if t.Indent >= 0 && t.Is(name) && slices.ContainsFunc([]string{"=", "[", "."}, d.Tokens[i+1].Is) {
			return true
		}
	}
	return false
}

// meanings links a name, used in d after owner ("x." or nothing), to what it may stand for.
func (g *graph) meanings(d *outline.Definition, owner, name string, weight float64) (links []link) {
	f := d.File
	modules := g.bindings(f)[name]
	if owner != "" {
		modules = g.bindings(f)[strings.TrimSuffix(owner, ".")]
	}
	var best []*outline.Definition
	closest := 0
	for _, to := range head(g.byName[name], 10*maxNamesakes) {
		if to == d || to.Test || to.File.Language != f.Language {
			continue
		}
		switch c := g.closeness(f, to, owner, modules); {
		case c > closest:
			closest, best = c, []*outline.Definition{to}
		case c == closest && c > 0:
			best = append(best, to)
		}
	}
	if owner == "" && f.Language != outline.Go && closest < inScope {
		for _, module := range modules {
			links = append(links, link{module.Definitions[0], weight})
		}
	}
	if closest == elsewhere {
		weight *= unrelated
	}
	if closest < inScope && owner != "" && f.Language != outline.Go && isBuiltIn(name) {
		weight *= builtIn
	}
	if len(best) <= maxNamesakes {
		for _, to := range best {
			links = append(links, link{to, weight / math.Sqrt(float64(len(best)))})
		}
	}
	return links
}

// isBuiltIn reports whether a method of that name is more likely the language's own than the project's.
func isBuiltIn(name string) bool {
	return slices.Contains([]string{
		"append", "apply", "call", "concat", "filter", "forEach", "indexOf", "items", "iter", "join", "keys", "len", "length",
		"map", "pop", "push", "replace", "slice", "split", "test", "then", "toString", "values",
	}, name)
}

// How well a definition fits a use of its name; 0 is not at all.
const (
	elsewhere = iota + 1
	imported
	inScope
)

func (g *graph) closeness(f *outline.File, to *outline.Definition, owner string, modules []*outline.File) int {
	_, loaded := g.imports[to.File.Path]
	_, near := slices.BinarySearch(g.p.neighbours(f), to.File.Path)
	switch {
	case outline.IsTest(to.File.Path) && (!outline.IsTest(f.Path) || to.File != f && !near):
		return 0
	case f.Language == outline.Go && owner == "":
		if to.Receiver == "" && path.Dir(f.Path) == path.Dir(to.File.Path) {
			return inScope
		}
		return 0
	case slices.Contains(modules, to.File) && to.Receiver == "":
		return inScope
	case f.Language == outline.Go && to.Receiver == "":
		return 0
	case to.File == f && (owner == "" || owner == "this." || owner == "self."):
		return inScope
	case owner == "" && len(modules) == 0 && f.Language == outline.JavaScript:
		return 0 // a local, or a global of the runtime
	case near, to.File == f, loaded && (len(modules) > 0 || owner != ""):
		return imported
	}
	return elsewhere
}

// bindings gives the project's files behind each name that f imports.
func (g *graph) bindings(f *outline.File) map[string][]*outline.File {
	bound, ok := g.bound[f]
	if ok {
		return bound
	}
	bound = map[string][]*outline.File{}
	for _, i := range f.Imports {
		for _, file := range g.p.resolve(f, i.Module) {
			if module := g.p.outlines[file]; module != nil {
				for _, name := range i.Names {
					bound[name] = append(bound[name], module)
				}
			}
		}
	}
	g.bound[f] = bound
	return bound
}

// fold makes parse_url, parse-url and ParseURL the same.
func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}
