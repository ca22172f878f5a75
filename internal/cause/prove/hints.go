package prove

import (
	"bytes"
	"regexp"
	"slices"

	"timemachine/internal/cause/outline"
)

// hints are guesses about hunks, from their text. They choose what is run, and only runs decide the answer.
type hints struct {
	// group is the same for hunks that may not build without each other.
	group []int
	// needs has for each hunk those that it will not build without, and neededBy the reverse.
	needs, neededBy [][]int
	// weight is how likely each hunk is to be the cause.
	weight []float64
	// prior is how likely it is whatever the ranking says. The priors add up to a half.
	prior []float64
	// guesses is the likeliest hunk of each suspect.
	guesses []int
}

var (
	identifier = regexp.MustCompile(`[A-Za-z_$][\w$]*`)
	// prose is a comment or a string without a slash, which an import's path may have.
	prose       = regexp.MustCompile(`^\s*(?:/?\*[\s*/]|# ).*|(?:^|\s)//.*|"[^"/]* [^"]*"|'[^'/]* [^']*'`)
	declaration = regexp.MustCompile(`\b(?:func|function|def|fn|type|class|struct)\s+(?:\([^)]*\)\s*)?(\w+)|^\s*(?:async |static |const |exports\.)*([\w.]+)\s*(?:[=:]\s*(?:async )?(?:function\b|\(.*=>)|\(.*\)\s*\{\s*$)`)
	remark      = regexp.MustCompile(`^\s*(?:$|//|/\*|\*[\s/]|# )`)
	control     = regexp.MustCompile(`^\s*(?:if|for|while|switch|catch)\b`)
)

// longestLine is the longest that is read for names. More is generated code.
const longestLine = 400

func namesIn(lines ...[]byte) map[string]bool {
	names := map[string]bool{}
	for _, l := range lines {
		for _, name := range identifier.FindAll(prose.ReplaceAll(l, nil), -1) {
			names[string(name)] = true
		}
	}
	return names
}

// declared returns the function or type that a line begins, or "".
func declared(l []byte) string {
	if len(l) > longestLine || control.Match(l) {
		return ""
	}
	m := declaration.FindSubmatch(prose.ReplaceAll(l, nil))
	if m == nil {
		return ""
	}
	name := slices.Concat(m[1], m[2])
	return string(name[bytes.LastIndexByte(name, '.')+1:])
}

// unlikely is what a change to comments, documents or other tests counts for, beside one to code.
const unlikely = 0.05

// changesCode reports whether a hunk changes more of a program than its comments.
func (h hunk) changesCode() bool {
	return outline.LanguageOf(h.path).IsCode() && !isCheck(h.path) &&
		slices.ContainsFunc(slices.Concat(h.removed, h.added), func(l []byte) bool { return !remark.Match(l) })
}

// hints weighs the hunks. carried says that the first state passes with the failing
// test as it is now, which all but clears the files of tests, however they rank.
func (w *weave) hints(suspects []string, lines map[string]int, carried bool) hints {
	h := hints{group: w.groups(), weight: make([]float64, len(w.hunks)), prior: make([]float64, len(w.hunks))}
	h.needs = w.findNeeds()
	h.neededBy = reversed(h.needs)
	sum := 0.0
	for id, hunk := range w.hunks {
		if h.prior[id] = unlikely; hunk.changesCode() {
			h.prior[id] = 1
		}
		sum += h.prior[id]
	}
	for id := range h.prior {
		h.prior[id] /= 2 * sum
	}
	for rank, path := range suspects {
		t := w.last[path]
		if t == nil || carried && isCheck(path) {
			continue
		}
		weight := 1 / float64((rank+1)*(rank+1))
		for _, id := range t.hunks {
			h.weight[id] = weight / float64(1+len(t.hunks))
		}
		best := t.nearest(lines[path])
		siblings := set(t.hunks).where(func(id int) bool { return w.hunks[id].link == w.hunks[best].link })
		for _, id := range siblings { // the ranking is surer of a step than of its line
			h.weight[id] = max(h.weight[id], weight/2)
		}
		h.weight[best], h.guesses = weight, append(h.guesses, best)
	}
	return h
}

// nearest returns the hunk that is closest to a line of the last version; of several, the latest.
func (t *text) nearest(want int) int {
	best, least, at := t.hunks[len(t.hunks)-1], len(t.lines)+want+1, 1
	for _, l := range t.lines {
		id, distance := max(l.adder, l.remover), max(at-want, want-at)
		if want > 0 && id != none && (distance < least || distance == least && id > best) {
			best, least = id, distance
		}
		if l.remover == none {
			at++
		}
	}
	return best
}

// groups joins hunks that change the same lines or the same function, or share a
// name that is new, is gone, or is declared in another way.
func (w *weave) groups() []int {
	group := make([]int, len(w.hunks))
	for id := range group {
		group[id] = id
	}
	root := func(id int) int {
		for group[id] != id {
			id, group[id] = group[id], group[group[id]]
		}
		return id
	}
	holders := map[any]int{}
	join := func(id int, key any) {
		if other, ok := holders[key]; ok {
			group[root(id)] = root(other)
		}
		holders[key] = id
	}
	// A name is keyed with its file, and with "" for the project.
	type name struct{ path, text string }
	old, now, redeclared := map[name]bool{}, map[name]bool{}, map[string]bool{}
	for path, last := range w.last {
		if !outline.LanguageOf(path).IsCode() {
			continue
		}
		note := func(in map[name]bool, l line) {
			for text := range namesIn(l.text) {
				in[name{path, text}], in[name{"", text}] = true, true
			}
		}
		for _, l := range w.first[path].lines {
			if l.adder == none {
				note(old, l)
			}
		}
		var function any
		for i, l := range last.lines {
			if l.remover == none {
				note(now, l)
			}
			if text := declared(l.text); text != "" {
				function, redeclared[text] = &last.lines[i], redeclared[text] || l.remover != none
			}
			if id := max(l.adder, l.remover); id != none && function != nil {
				join(id, function)
			}
		}
	}
	for id, h := range w.hunks {
		for _, on := range h.on {
			group[root(id)] = root(on)
		}
		if !outline.LanguageOf(h.path).IsCode() {
			continue
		}
		for text := range namesIn(slices.Concat(h.removed, h.added)...) {
			for _, n := range []name{{h.path, text}, {"", text}} {
				if !old[n] || !now[n] || redeclared[text] {
					join(id, n)
				}
			}
		}
	}
	for id := range group {
		group[id] = root(id)
	}
	return group
}
