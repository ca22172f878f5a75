package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Expanded stands for text that only running the line would give.
const Expanded = "$…"

// Command is one program that a line starts.
type Command struct {
	// Words have the line's own variables filled in. Any other expansion stays as $NAME or Expanded.
	Words []string
	// Dir is where the line's cd commands have led, from where it began.
	Dir string
	// Hidden says that the line can succeed although this command failed or never ran.
	Hidden bool
	// Followed says that a later command can fail the line although this one succeeded.
	Followed bool
	// Fallback says that it runs only if what stands before || failed.
	Fallback bool
	// Its output goes to the file Stdout, or else into Pipe, or else is the
	// line's. That of a command in $(…) goes to Expanded.
	Stdout string
	Pipe   *Pipe
}

// Pipe takes the output of one command or several.
type Pipe struct {
	// Reader is nil unless a single program reads it.
	Reader *Command
	// Looped says that a loop writes to it.
	Looped bool
}

// Commands lists what a bash line starts, in order. It lists nothing for a line
// that does not parse, or is too long or too deeply nested to be parsed safely.
func Commands(line string) []Command { return Command{}.Runs(line) }

// Runs is Commands for the line that c, a shell, is given. Their folders start from c's.
func (c Command) Runs(line string) []Command {
	file := parse(line)
	if file == nil {
		return nil
	}
	w := walker{vars: map[string]string{}, room: maxLine}
	c.Words = nil
	w.list(file.Stmts, c)
	return w.found
}

func parse(line string) *syntax.File {
	// Here-documents that write a source file are full of brackets that nest nothing.
	if len(line) > 4*maxLine || depthBound(line) > 20*maxDepth {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	return file
}

func redirectsStdout(r *syntax.Redirect) bool {
	return slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, r.Op) && (r.N == nil || r.N.Value == "1")
}

// walker follows a line. Its methods take the standing of a node as a Command without words.
type walker struct {
	shell
	found []Command
	vars  map[string]string
	room  int // what variables may still add, since each can double the last
}

// shell is the state that a subshell keeps to itself.
type shell struct {
	dir               string
	pipefail, errexit bool
}

// apart is the standing of a command whose status says nothing of the line's.
func apart(at Command) Command {
	at.Hidden, at.Followed = true, true
	return at
}

func (w *walker) list(stmts []*syntax.Stmt, at Command) {
	for i, stmt := range stmts {
		own := at
		if i < len(stmts)-1 {
			// Even under set -e, the line goes on after a failure to the left of &&.
			chain, ok := stmt.Cmd.(*syntax.BinaryCmd)
			own.Hidden, own.Followed = at.Hidden || !w.errexit || ok && chain.Op == syntax.AndStmt, true
		}
		w.stmt(stmt, own)
	}
}

func (w *walker) subshell(stmts []*syntax.Stmt, at Command) {
	outer := w.shell
	w.list(stmts, at)
	w.shell = outer
}

func (w *walker) stmt(stmt *syntax.Stmt, at Command) {
	if stmt.Background || stmt.Negated {
		at = apart(at)
	}
	for _, r := range stmt.Redirs {
		if redirectsStdout(r) {
			at.Stdout, at.Pipe = w.text(r.Word.Parts, false), nil
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(cmd, at)
	case *syntax.DeclClause:
		w.assign(cmd.Args)
	case *syntax.BinaryCmd:
		w.binary(cmd, at)
	case *syntax.Subshell:
		w.subshell(cmd.Stmts, at)
	case *syntax.Block:
		w.list(cmd.Stmts, at)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			w.stmt(cmd.Stmt, at)
		}
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			w.list(slices.Concat(cmd.Cond, cmd.Then), apart(at))
		}
	case *syntax.ForClause:
		w.loop(cmd.Do, at)
	case *syntax.WhileClause:
		w.loop(slices.Concat(cmd.Cond, cmd.Do), at)
	}
}

func (w *walker) loop(body []*syntax.Stmt, at Command) {
	if at.Pipe != nil {
		at.Pipe.Looped = true
	}
	w.list(body, apart(at))
}

func (w *walker) binary(cmd *syntax.BinaryCmd, at Command) {
	left := at
	switch cmd.Op {
	case syntax.AndStmt:
		left.Followed = true
		w.stmt(cmd.X, left)
		w.stmt(cmd.Y, at)
	case syntax.OrStmt:
		w.stmt(cmd.X, apart(left))
		at.Hidden, at.Fallback = true, true
		w.stmt(cmd.Y, at)
	default:
		left.Stdout, left.Pipe = "", &Pipe{}
		if !w.pipefail {
			left = apart(left)
		}
		w.stmt(cmd.X, left)
		writers := len(w.found)
		w.stmt(cmd.Y, at)
		if _, simple := cmd.Y.Cmd.(*syntax.CallExpr); simple && len(w.found) == writers+1 {
			left.Pipe.Reader = new(w.found[writers])
		}
	}
}

func (w *walker) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		if a.Name != nil && a.Value != nil {
			w.vars[a.Name.Value] = w.text(a.Value.Parts, false)
		}
	}
}

func (w *walker) call(call *syntax.CallExpr, at Command) {
	if len(call.Args) == 0 {
		w.assign(call.Assigns)
		return
	}
	for _, word := range call.Args {
		text := w.text(word.Parts, false)
		if _, bare := word.Parts[0].(*syntax.ParamExp); bare {
			at.Words = append(at.Words, strings.Fields(text)...)
		} else {
			at.Words = append(at.Words, text)
		}
	}
	if len(at.Words) == 0 {
		return
	}
	switch last := at.Words[len(at.Words)-1]; at.Words[0] {
	case "cd", "pushd":
		if len(at.Words) == 1 {
			last = "~"
		}
		if w.dir = path.Join(w.dir, last); path.IsAbs(last) {
			w.dir = last
		}
		if len(w.dir) > 1<<10 {
			w.dir = Expanded
		}
	case "set":
		on := len(at.Words) > 1 && strings.HasPrefix(at.Words[1], "-")
		w.pipefail = on && slices.Contains(at.Words, "pipefail") || w.pipefail && last != "pipefail"
		w.errexit = w.errexit && on || on && strings.Contains(at.Words[1], "e")
	default:
		at.Dir = w.dir
		w.found = append(w.found, at)
	}
}

func (w *walker) text(parts []syntax.WordPart, quoted bool) string {
	var out strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!quoted || strings.IndexByte("\"\\$`", part.Value[i+1]) >= 0) {
					i++
				}
				out.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
		case *syntax.DblQuoted:
			out.WriteString(w.text(part.Parts, true))
		case *syntax.ParamExp:
			out.WriteString(w.param(part))
		case *syntax.CmdSubst:
			w.subshell(part.Stmts, apart(Command{Stdout: Expanded}))
			out.WriteString(Expanded)
		default:
			out.WriteString(Expanded)
		}
	}
	return out.String()
}

func (w *walker) param(p *syntax.ParamExp) string {
	if p.Param == nil {
		return Expanded
	}
	if value, ok := w.vars[p.Param.Value]; ok && len(value) <= w.room {
		w.room -= len(value)
		return value
	}
	if p.Exp != nil && p.Exp.Word != nil && (p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull) {
		return w.text(p.Exp.Word.Parts, false)
	}
	return "$" + p.Param.Value
}
