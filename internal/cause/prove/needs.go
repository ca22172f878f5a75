package prove

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
)

// symbol is a name in one scope, with the lines that declare and use it in any version.
type symbol struct {
	declarations, uses []line
	// mustBeUsed is for Go's imports and local variables.
	mustBeUsed bool
	function   bool
}

// scoped is a name in a top-level block of a file, in the file if block is 0, or in the project if path is "" too.
type scoped struct {
	path  string
	block int
	name  string
}

var (
	quoted    = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'|`[^`]*`")
	member    = regexp.MustCompile(`\.?[A-Za-z_$][\w$]*`)
	variables = regexp.MustCompile(`\b(?:var|let|const)\s+(\{[^}]*\}|[\w$]+)|(\w+(?:, \w+)*) :=|^(?:from \S+ )?import ([^'"]+?)(?: from\b|\s*$)`)
	goImport  = regexp.MustCompile(`^(?:import)?\s+(\w+ )?"([^"]+)"`)
	goList    = regexp.MustCompile(`^(?:type|var|const)\b.*[({]\s*$`)
	loads     = regexp.MustCompile(`\b(?:require|import|from)\b`)
)

// symbols reads the names of the changed code, line by line and with no claim to be exact.
func (w *weave) symbols() map[scoped]*symbol {
	all := map[scoped]*symbol{}
	type use struct {
		scoped
		line
	}
	var uses []use
	for file, t := range w.last {
		language := outline.LanguageOf(file)
		if !language.IsCode() {
			continue
		}
		declare := func(at scoped, l line) *symbol {
			if all[at] == nil {
				all[at] = &symbol{}
			}
			all[at].declarations = append(all[at].declarations, l)
			return all[at]
		}
		if t.maker != none {
			declare(scoped{name: "/" + outline.Stem(file)}, line{nil, t.maker, none})
		}
		block, heading, opened := 0, []byte(nil), false
		for _, l := range t.lines {
			if remark.Match(l.text) || len(l.text) > longestLine {
				continue
			}
			top := !bytes.ContainsAny(l.text[:1], " \t})]")
			if top && !opened { // two versions of a heading begin one block
				block, heading = block+1, l.text
			}
			opened = top && bytes.ContainsAny(bytes.TrimSpace(l.text)[len(bytes.TrimSpace(l.text))-1:], "{(:")
			code := prose.ReplaceAll(quoted.ReplaceAll(l.text, nil), nil)
			here, own := scoped{file, block, ""}, map[string]bool{}
			if top && language == outline.Go {
				here = scoped{}
			} else if top {
				here.block = 0
			}
			note := func(at scoped, name string) *symbol {
				at.name, own[name] = name, true
				return declare(at, l)
			}
			if m := goImport.FindSubmatch(l.text); m != nil && language == outline.Go && bytes.HasPrefix(heading, []byte("import")) {
				name, _, _ := strings.Cut(string(m[1])+path.Base(string(m[2])), " ")
				note(scoped{path: file}, name).mustBeUsed = true
			} else if name := declared(l.text); name != "" && top {
				note(scoped{}, name).function = true
				_, parameters, _ := bytes.Cut(code, []byte("("))
				for parameter := range bytes.SplitSeq(parameters, []byte(",")) {
					if name := identifier.Find(parameter); name != nil {
						note(scoped{file, block, ""}, string(name))
					}
				}
			} else if name := identifier.Find(code); name != nil && !top && language == outline.Go && goList.Match(heading) {
				note(scoped{}, string(name))
			} else if m := variables.FindSubmatch(code); m != nil {
				for _, name := range identifier.FindAll(slices.Concat(m[1:]...), -1) {
					note(here, string(name)).mustBeUsed = language == outline.Go && !top
				}
			}
			for _, word := range member.FindAll(code, -1) {
				if name, selected := strings.CutPrefix(string(word), "."); selected {
					uses = append(uses, use{scoped{name: name}, l})
				} else if !own[name] && name != "_" {
					uses = append(uses, use{scoped{file, block, name}, l})
				}
			}
			if loads.Match(code) {
				for _, name := range identifier.FindAll(l.text, -1) {
					uses = append(uses, use{scoped{name: "/" + string(name)}, l})
				}
			}
		}
	}
	for _, u := range uses {
		for _, at := range []scoped{u.scoped, {u.path, 0, u.name}, {name: u.name}} {
			if s := all[at]; s != nil {
				s.uses = append(s.uses, u.line)
				break
			}
		}
	}
	return all
}

// findNeeds lists for each hunk the others without which it is not expected to build.
func (w *weave) findNeeds() [][]int {
	needs := make([][]int, len(w.hunks))
	need := func(id, other int) {
		if id != none && other != none && id != other {
			needs[id] = append(needs[id], other)
		}
	}
	for id, h := range w.hunks {
		needs[id] = slices.Clone(h.on)
	}
	for _, s := range w.symbols() {
		// Each is none if the name was always declared, or still is; likewise for its uses.
		comes, goes := span(s.declarations)
		first, last := span(s.uses)
		if s.mustBeUsed {
			need(comes, first)
			need(last, goes)
		}
		reshaped := s.reshaped()
		for _, l := range s.uses {
			need(l.adder, comes)
			need(goes, l.remover)
			if need(l.adder, reshaped); l.adder < reshaped {
				need(reshaped, l.remover)
				need(l.remover, reshaped)
			}
		}
	}
	return needs
}

// span returns the hunk that adds the first of some lines, and the one that removes the last.
func span(lines []line) (first, last int) {
	first, last = none, none
	for i, l := range lines {
		if i == 0 || l.adder < first {
			first = l.adder
		}
		if i == 0 || last != none && (l.remover == none || l.remover > last) {
			last = l.remover
		}
	}
	return first, last
}

// reshaped returns the hunk that gives a function other parameters, or none.
func (s *symbol) reshaped() int {
	if !s.function || len(s.declarations) != 2 {
		return none
	}
	was, is := s.declarations[0], s.declarations[1]
	if was.remover != is.adder || bytes.Count(was.text, []byte(",")) == bytes.Count(is.text, []byte(",")) {
		return none
	}
	return is.adder
}

// reach returns some hunks and all that edges lead to from them.
func reach(edges [][]int, some set) set {
	all, seen := slices.Clone(some), make([]bool, len(edges))
	for i := 0; i < len(all); i++ {
		for _, id := range edges[all[i]] {
			if !seen[id] {
				seen[id], all = true, append(all, id)
			}
		}
	}
	return union(all)
}

func reversed(edges [][]int) [][]int {
	back := make([][]int, len(edges))
	for id, others := range edges {
		for _, other := range others {
			back[other] = append(back[other], id)
		}
	}
	return back
}
