package shellline

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one program that a line starts.
type Command struct {
	// Words have the line's own variables filled in. Any other expansion stays as "$…".
	Words []string
	// Dir is where the line's cd commands have led, from where it began.
	Dir string
	// Hidden says that the line can succeed although this command failed.
	Hidden bool
	// Followed says that a later command can fail the line although this one succeeded.
	Followed bool
	// Piped says that it reads the output of the command before it.
	Piped bool
	// Stdout is the file that its output is sent to, if any.
	Stdout string
}

// Commands lists what a bash line starts, in order. It lists nothing for a line
// that does not parse, or is too long or too deeply nested to be parsed safely.
func Commands(line string) []Command {
	// Here-documents that write a source file are full of brackets that nest nothing.
	if len(line) > 4*maxLine || depthBound(line) > 20*maxDepth {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	w := walker{vars: map[string]string{}, room: maxLine}
	w.list(file.Stmts, Command{})
	return w.found
}

// walker follows a line. Its methods take the standing of a node as a Command without words.
type walker struct {
	found             []Command
	vars              map[string]string
	dir               string
	room              int // what variables may still add, since each can double the last
	pipefail, errexit bool
}

func (w *walker) list(stmts []*syntax.Stmt, at Command) {
	for i, stmt := range stmts {
		more := i < len(stmts)-1
		w.stmt(stmt, Command{Hidden: at.Hidden || more && !w.errexit, Followed: at.Followed || more})
	}
}

func (w *walker) stmt(stmt *syntax.Stmt, at Command) {
	apart := Command{Hidden: true, Followed: true}
	if stmt.Background || stmt.Negated {
		at = apart
	}
	for _, r := range stmt.Redirs {
		if slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, r.Op) && (r.N == nil || r.N.Value == "1") {
			at.Stdout = w.text(r.Word.Parts, false)
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(cmd, at)
	case *syntax.DeclClause:
		w.assign(cmd.Args)
	case *syntax.BinaryCmd:
		switch cmd.Op {
		case syntax.AndStmt:
			w.stmt(cmd.X, Command{Hidden: at.Hidden, Followed: true})
		case syntax.OrStmt:
			w.stmt(cmd.X, apart)
		default:
			w.stmt(cmd.X, Command{Hidden: at.Hidden || !w.pipefail, Followed: at.Followed || !w.pipefail})
			at.Piped = true
		}
		w.stmt(cmd.Y, at)
	case *syntax.Subshell:
		dir := w.dir
		w.list(cmd.Stmts, at)
		w.dir = dir
	case *syntax.Block:
		w.list(cmd.Stmts, at)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			w.stmt(cmd.Stmt, at)
		}
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			w.list(slices.Concat(cmd.Cond, cmd.Then), apart)
		}
	case *syntax.ForClause:
		w.list(cmd.Do, apart)
	case *syntax.WhileClause:
		w.list(slices.Concat(cmd.Cond, cmd.Do), apart)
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
			w.dir = "$…"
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
			dir := w.dir
			w.list(part.Stmts, Command{Hidden: true, Followed: true})
			w.dir = dir
			out.WriteString("$…")
		default:
			out.WriteString("$…")
		}
	}
	return out.String()
}

func (w *walker) param(p *syntax.ParamExp) string {
	if p.Param == nil {
		return "$…"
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
