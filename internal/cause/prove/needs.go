package prove

import (
	"bytes"
	"maps"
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
	// heading has the lines of a function's parameters. A parameter's declarations hold just its own text.
	heading   []line
	parameter bool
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
	goesOn    = regexp.MustCompile(`[(,]\s*$`)
	opens     = regexp.MustCompile(`[{(:]\s*$`)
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
	for _, file := range slices.Sorted(maps.Keys(w.last)) {
		t, language := w.last[file], outline.LanguageOf(file)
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
			declare(scoped{name: "/" + outline.Stem(file)}, line{adder: t.maker, remover: none})
		}
		block, heading, opened := 0, []byte(nil), false
		var function *symbol // whose heading goes on
		for _, l := range t.lines {
			if len(l.pasted) > 0 { // here, its names came with the move
				l.adder = l.pasted[0]
			}
			if remark.Match(l.text) || len(l.text) > longestLine || l.remover != none && l.remover < l.adder {
				continue
			}
			top := !bytes.ContainsAny(l.text[:1], " \t})]")
			if top && !opened { // two versions of a heading begin one block
				block, heading, function = block+1, l.text, nil
			}
			opened = top && opens.Match(l.text)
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
			} else if name := declared(l.text); name != "" && top || function != nil && !top {
				parameters := code
				if top {
					function = note(scoped{}, name)
					_, parameters, _ = bytes.Cut(code, []byte(name))
				}
				if function.heading = append(function.heading, l); !goesOn.Match(code) && (top || l.remover == none) {
					function = nil
				}
				parameters, _, _ = bytes.Cut(parameters[bytes.IndexByte(parameters, '(')+1:], []byte(")"))
				for text := range bytes.SplitSeq(parameters, []byte(",")) {
					if name := string(identifier.Find(text)); name != "" {
						own[name] = true
						declare(scoped{file, block, name}, line{text: bytes.TrimSpace(text), adder: l.adder, remover: l.remover}).parameter = true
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
	both := func(a, b int) { need(a, b); need(b, a) }
	for file, t := range w.last {
		open, since := 0, 0
		for i := 0; i < len(t.hunks) && outline.LanguageOf(file).IsCode(); i++ {
			if open += w.hunks[t.hunks[i]].braces(); open == 0 {
				both(t.hunks[since], t.hunks[i])
				since = i + 1
			}
		}
	}
	for _, s := range w.symbols() {
		if d := s.declarations; len(s.heading) > 0 && len(d) == 2 { // it may have moved
			both(d[0].adder, d[1].remover)
			both(d[1].adder, d[0].remover)
		}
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
				both(reshaped, l.remover)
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

// reshaped returns the hunk that gives a function more or fewer parameters, or a parameter another type; or none.
func (s *symbol) reshaped() int {
	if d := s.declarations; s.parameter && len(d) == 2 && d[0].remover == d[1].adder && !bytes.Equal(d[0].text, d[1].text) {
		return d[1].adder
	}
	commas := map[int]int{}
	for _, l := range s.heading {
		commas[l.adder] += bytes.Count(l.text, []byte(","))
		commas[l.remover] -= bytes.Count(l.text, []byte(","))
	}
	for _, l := range s.heading {
		if l.remover != none && commas[l.remover] != 0 {
			return l.remover
		}
	}
	return none
}

// braces is how many more a hunk leaves open than there were.
func (h hunk) braces() (n int) {
	for sign, lines := range map[int][][]byte{1: h.added, -1: h.removed} {
		for _, l := range lines {
			code := prose.ReplaceAll(quoted.ReplaceAll(l, nil), nil)
			n += sign * (bytes.Count(code, []byte("{")) - bytes.Count(code, []byte("}")))
		}
	}
	return n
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
