package carry

import (
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
)

// grafting writes an older file with the needed units of a part.
type grafting struct {
	old *source
	*part
	out strings.Builder
}

// graft returns old with what is needed of p, which may be nil, and without the Go declarations that moved.
func graft(old *source, p *part, moved map[string]bool) string {
	text := old.text(0, len(old.lines))
	if p != nil {
		g := &grafting{old: old, part: p}
		g.members(old.root, p.root)
		text = g.out.String()
	}
	if old.language != outline.Go {
		return text
	}
	text = without(parse(old.path, text), func(s *source, u *unit) bool { return moved[s.all[0].key+u.key] })
	// Go refuses an import that has lost its last use.
	return without(parse(old.path, text), func(s *source, u *unit) bool {
		return u.kind == imported && len(u.binds) > 0 && old.mentioned()[u.binds[0]] && !s.mentioned()[u.binds[0]]
	})
}

func without(s *source, drop func(*source, *unit) bool) string {
	lines := slices.Clone(s.lines)
	for _, u := range s.all {
		if drop(s, u) {
			clear(lines[u.from:u.to])
		}
	}
	return strings.Join(lines, "")
}

// members writes the inside of the group was, bringing in what is needed of now.
func (g *grafting) members(was, now *unit) {
	places := map[string]int{}
	lastImport := -1
	for i, u := range was.members {
		for _, key := range keysOf(u) {
			places[key] = i
		}
		if u.kind == imported || u.key == "import" {
			lastImport = i
		}
	}
	// What is new goes behind the last unit that both have, so that it follows what it uses.
	added, newer, last := map[int][]*unit{}, map[int][]*unit{}, -1
	for _, u := range now.members {
		keys := keysOf(u)
		if g.language == outline.Go && last >= 0 && u.key != "import" {
			last = max(last, lastImport) // Go's imports come before all else
		}
		if k := slices.IndexFunc(keys, func(key string) bool { _, ok := places[key]; return ok }); k >= 0 && u.kind != imported {
			i := places[keys[k]]
			newer[i], last = append(newer[i], u), max(last, i)
			continue
		}
		if g.needed[u] {
			added[last] = append(added[last], u)
		}
		if u.kind == imported {
			last = max(last, lastImport)
		}
	}
	end := was.opens
	g.add(added[-1], was)
	for i, u := range was.members {
		g.replace(u, newer[i])
		g.add(added[i], was)
		end = u.to
	}
	g.out.WriteString(g.old.text(end, max(end, was.closes)))
}

// keysOf gives the keys by which a unit is matched: a definition is also matched by each name that it declares.
func keysOf(u *unit) []string {
	if u.kind == definition && u.key == strings.Join(u.binds, " ") && len(u.binds) > 1 {
		return append([]string{u.key}, u.binds...)
	}
	return []string{u.key}
}

func (g *grafting) replace(was *unit, newer []*unit) {
	i := slices.IndexFunc(newer, func(u *unit) bool { return g.needed[u] })
	switch {
	case len(newer) == 0 && was.kind == setup && (was.forTests || outline.IsTest(g.path)):
		// The failing test ran without it.
	case i < 0:
		g.out.WriteString(g.old.text(was.from, was.to))
	case was.kind == group && newer[i].kind == group:
		g.heading(was, newer[i])
		g.members(was, newer[i])
		g.out.WriteString(g.old.text(was.closes, was.to))
	case len(newer) == 1 && spell(was.tokens) == spell(newer[0].tokens) && !strings.Contains(g.text(newer[0].from, newer[0].to), "Output:"):
		g.out.WriteString(g.old.text(was.from, was.to)) // only comments differ, and no Go example's output
	default:
		for _, u := range newer {
			g.out.WriteString(g.text(u.from, u.to))
		}
	}
}

func (g *grafting) heading(was, now *unit) {
	if spell(was.tokens) == spell(now.tokens) {
		g.out.WriteString(g.old.text(was.from, was.opens))
	} else {
		g.out.WriteString(g.text(now.from, now.opens))
	}
}

// add writes units that the group in lacks.
func (g *grafting) add(units []*unit, in *unit) {
	for _, u := range units {
		switch u.kind {
		case group:
			if u.key == "import" && !slices.ContainsFunc(u.members, func(m *unit) bool { return g.needed[m] && g.importOf(m, in) != "" }) {
				continue
			}
			g.out.WriteString(g.text(u.from, u.opens))
			start := g.out.Len()
			if g.members(&unit{parent: in}, u); g.language == outline.Python && g.out.Len() == start {
				g.out.WriteString(strings.Repeat(" ", int(u.members[0].tokens[0].Indent)) + "pass\n")
			}
			g.out.WriteString(g.text(u.closes, u.to))
		case imported:
			g.out.WriteString(g.importOf(u, in))
		default:
			g.out.WriteString(g.text(u.from, u.to))
		}
	}
}

// importOf is an import with just the names that are used and that the older file lacks.
// Asking for one that the older code does not have would keep the file from loading.
func (g *grafting) importOf(u, in *unit) string {
	present := func(name string) bool {
		return slices.ContainsFunc(g.old.all, func(o *unit) bool {
			return (o.parent == in || g.language == outline.Go && o.kind == imported || g.language != outline.Rust && o.parent == g.old.root) && o.key != "" && slices.Contains(o.binds, name)
		})
	}
	wanted := func(name string) bool {
		return (g.uses[name] || g.language == outline.Rust && !g.mentioned()[name]) && !present(name)
	}
	text := g.text(u.from, u.to)
	opener, closer := strings.LastIndex(text, "{"), strings.LastIndex(text, "}")
	if g.language == outline.Python && u.tokens[0].Is("from") {
		opener, closer = strings.LastIndex(text, " import ")+len(" import")-1, len(text)-1
	}
	switch {
	case len(u.binds) == 0:
		if slices.ContainsFunc(g.old.all, func(o *unit) bool { return o.key == u.key && (o.parent == in || g.language == outline.Go) }) {
			return ""
		}
		return text
	case has(u.tokens, "*") && !has(u.tokens, "as"):
		if slices.ContainsFunc(in.members, func(o *unit) bool { return o.key == u.key }) {
			return ""
		}
		return text
	case !slices.ContainsFunc(u.binds, wanted):
		return ""
	case opener < 0 || closer < opener || strings.Count(text, "{") > 1 || g.language == outline.Go:
		return text
	}
	var items []string
	for item := range strings.SplitSeq(text[opener+1:closer], ",") {
		tokens := outline.Parse(g.path, []byte(item)).Tokens
		if list := bound(tokens); has(tokens, "self") || len(list) > 0 && wanted(list[len(list)-1]) {
			items = append(items, strings.ReplaceAll(strings.Trim(spell(tokens), "() "), " : : ", "::"))
		}
	}
	return strings.Replace(text[:opener+1]+" "+strings.Join(items, ", ")+" "+text[closer:], " \n", "\n", 1)
}
