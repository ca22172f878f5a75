package shell

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// choose finds the check, and decides which pieces stay with it.
func (d *distiller) choose() error {
	last := d.lastOf(tests)
	if d.IsTest == nil {
		if last = d.lastOf(lints, builds, unknown); last < 0 {
			last = d.lastOf(looks)
		}
	}
	if last < 0 {
		return errors.New("its line has no check apart from its edits")
	}
	check := d.pieces[last]
	for i, p := range d.pieces {
		switch {
		case p == check, p.role == tests:
			if err := d.keepCheck(p); err != nil {
				return err
			}
		case p.role == looks:
			p.keep = d.IsTest == nil && (i > last || p.needs == nil || p.needs.keep)
		case i > last:
			if d.Succeeded || !p.skippedAfter(check) {
				d.late = append(d.late, d.changes(p)...)
			}
			p.keep = d.IsTest == nil && p.role == prepares
		case p.role == edits:
			p.keep = d.feeds(p, check)
		case p.role == unknown && !sameProgram(p, check):
			p.keep = !d.seenToEdit(p)
		default:
			p.keep = p.role != aside && (p.role != lints || !d.Linted)
		}
		if i < last && !p.keep {
			d.early = append(d.early, d.changes(p)...)
		}
	}
	return nil
}

// seenToEdit reports whether the record speaks against running an unknown program on older files:
// it ran in a line whose changes no other edit explains, or only in lines that changed files.
func (d *distiller) seenToEdit(p *piece) bool {
	hasEdit := func(commands []Command) bool {
		return slices.ContainsFunc(commands, func(c Command) bool {
			return roleOf(c.Words) == edits || roleOf(c.Words) == looks && len(written(c)) > 0
		})
	}
	if d.Changed && !hasEdit(Commands(d.line)) {
		return true
	}
	harmless := !d.Changed
	if d.Others != nil {
		for line, changed := range d.Others {
			commands := Commands(line)
			if !slices.ContainsFunc(commands, func(c Command) bool {
				return slices.ContainsFunc(p.commands, func(own Command) bool { return roleOf(own.Words) == unknown && slices.Equal(own.Words, c.Words) })
			}) {
				continue
			}
			if changed && !hasEdit(commands) {
				return true
			}
			harmless = harmless || !changed
		}
	}
	return !harmless
}

func (d *distiller) lastOf(roles ...role) int {
	for i, p := range slices.Backward(d.pieces) {
		if slices.Contains(roles, p.role) {
			return i
		}
	}
	return -1
}

// keepCheck keeps a piece that runs the check, unless an edit is bound up with it, as in a loop.
func (d *distiller) keepCheck(p *piece) error {
	p.keep = true
	if call, ok := p.stmt.Cmd.(*syntax.CallExpr); ok && len(p.commands) == 1 {
		words := p.commands[0].Words
		if n := len(words); n > 2 && among(path.Base(words[n-3]), "sh bash zsh dash") && among(words[n-2], "-c -lc -ec") {
			return d.keepScript(p, call.Args[len(call.Args)-1], words[n-1])
		}
	}
	for _, c := range p.commands {
		r := d.roleOf(c, p.stmt)
		// What takes the check's output, as tee does, makes no edit.
		if r == edits && !p.pipesInto(c) || r == unknown && p.role == tests && d.Changed {
			return d.unclear(p, "mixes the check with what may be an edit")
		}
	}
	return nil
}

func (p *piece) pipesInto(reader Command) bool {
	return slices.ContainsFunc(p.commands, func(c Command) bool {
		return c.Pipe != nil && c.Pipe.Reader != nil && slices.Equal(c.Pipe.Reader.Words, reader.Words) && among(path.Base(reader.Words[0]), "tee grep head tail sort")
	})
}

// keepScript treats the line that a shell is given like the outer one.
func (d *distiller) keepScript(p *piece, word *syntax.Word, script string) error {
	inner := d.Purpose
	inner.Locate = func(name string) Place { return d.locate(p.commands[0].Dir, name) }
	check, err := CheckOf(script, inner)
	if err != nil || len(check.LeftOut) == 0 {
		return err
	}
	if _, quoted := word.Parts[0].(*syntax.SglQuoted); strings.Contains(script, "$") && (!quoted || len(word.Parts) > 1) {
		return d.unclear(p, "is a line that is put together as it runs")
	}
	word.Parts = []syntax.WordPart{&syntax.Lit{ValuePos: word.Pos(), ValueEnd: word.End(), Value: QuoteForSh(check.Line)}}
	d.leftOut = append(d.leftOut, check.LeftOut...)
	early, late := under(p.commands[0].Dir, check.Early), under(p.commands[0].Dir, check.Late)
	if slices.ContainsFunc(d.pieces[slices.Index(d.pieces, p)+1:], func(next *piece) bool { return next.role == tests }) {
		early, late = append(early, late...), nil
	}
	d.early, d.late = append(d.early, early...), append(d.late, late...)
	return nil
}

// skippedAfter reports whether p never ran if check failed.
func (p *piece) skippedAfter(check *piece) bool {
	for ; p != nil; p = p.needs {
		if p == check {
			return !check.filtered && !slices.ContainsFunc(check.commands, func(c Command) bool { return c.Pipe != nil })
		}
	}
	return false
}

func sameProgram(a, b *piece) bool {
	start := func(p *piece) []string {
		if len(p.commands) == 0 {
			return nil
		}
		words := p.commands[0].Words
		if strings.Contains(words[0], "/") {
			return words[:1]
		}
		return words[:min(len(words), 2)]
	}
	return start(a) != nil && slices.Equal(start(a), start(b)) && !among(start(a)[len(start(a))-1], "- -c -e run")
}

func (d *distiller) locate(dir, name string) Place {
	switch {
	case strings.HasPrefix(name, "~"), strings.HasPrefix(name, "$TMPDIR"), strings.HasPrefix(name, "$HOME"):
		return Outside
	case strings.Contains(dir+name, "$"):
		return Covered
	case path.IsAbs(name):
		return d.Locate(name)
	}
	return d.Locate(path.Join(dir, name))
}

// reach is the nearest place that an edit changes. One that does not name its files may change any.
func (d *distiller) reach(p *piece) Place {
	nearest, named := Outside, false
	for _, c := range p.commands {
		if roleOf(c.Words) >= edits && !among(path.Base(c.Words[0]), fileTools) {
			return Covered
		}
		for _, name := range written(c) {
			nearest, named = min(nearest, d.locate(c.Dir, name)), true
		}
	}
	if !named {
		return Covered
	}
	return nearest
}

// feeds reports whether an edit must be made again for the check, since no snapshot has its result.
func (d *distiller) feeds(p, check *piece) bool {
	reach := d.reach(p)
	if reach == Covered {
		return false
	}
	first := p.commands[0]
	if first.Words[0] == "mkdir" && !slices.Contains(first.Words, "-p") { // it would fail, unless the folder was removed first
		return p.needs != nil && p.needs.keep && p.needs.role == edits
	}
	return reach == Ignored || slices.ContainsFunc(p.commands, func(c Command) bool {
		return slices.ContainsFunc(written(c), func(name string) bool { return strings.Contains(d.source(check.stmt), path.Base(name)) })
	})
}
