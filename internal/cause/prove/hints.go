package prove

import (
	"bytes"
	"math"
	"regexp"
	"slices"

	"timemachine/internal/cause/outline"
	"timemachine/internal/cause/suspect"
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
func (w *weave) hints(suspects []suspect.Suspect, carried bool) hints {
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
	top := 0.0
	for _, s := range suspects {
		if t := w.last[s.Path]; t != nil && (!carried || !isCheck(s.Path)) {
			t.score(s.Leads, h.weight)
			top = max(top, s.Score)
		}
	}
	for id, score := range h.weight {
		if score > 0 {
			h.weight[id] = math.Pow(score/top, sharpness)
		}
	}
	return h
}

// sharpness turns scores into odds. Most points go to any code that the test reaches, so a small lead says much.
const sharpness = 4

// score gives each hunk the score of the best lead that it has a line in.
func (t *text) score(leads []suspect.Lead, scores []float64) {
	if len(t.lines) == 0 && len(leads) > 0 { // it is gone, or is no text
		scores[t.hunks[len(t.hunks)-1]] = leads[0].Score
	}
	at := 1
	for _, l := range t.lines {
		for len(leads) > 0 && leads[0].Last < at {
			leads = leads[1:]
		}
		if id := l.changer(); id != none && len(leads) > 0 && leads[0].First <= at {
			scores[id] = max(scores[id], leads[0].Score)
		}
		if l.remover == none {
			at++
		}
	}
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
			if id := l.changer(); id != none && function != nil {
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
