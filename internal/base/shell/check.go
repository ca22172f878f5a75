package shell

import (
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Place is where a file lies.
type Place int

// The places. A snapshot has the files that are Covered.
const (
	Covered Place = iota
	Ignored
	Outside
)

// Purpose says what the check in a line is.
type Purpose struct {
	// IsTest, if set, knows the commands that run tests. Their output is freed of
	// filters. Without it the check is the line's last program, and prints as it did.
	IsTest func(words []string) bool
	// Linted says that the line's linters are known to have let the tests run.
	Linted bool
	// Changed says that the line changed the project's files.
	Changed bool
	// Succeeded says that the check did, so that what follows its && ran.
	Succeeded bool
	// Others is the other lines on record, each with whether it changed files.
	Others iter.Seq2[string, bool]
	// Locate takes a path that is absolute, or from where the line began.
	Locate func(path string) Place
}

// Check is the part of a line that can be run against other versions of the files.
type Check struct {
	Line string
	// LeftOut has the first line of each part that is gone.
	LeftOut []string
	// Early and Late are the paths that those parts may have changed, before the check and after it.
	Early, Late []string
}

// CheckOf leaves a line's edits out, since they would change every version alike.
// Where it cannot tell what is safe, the error says what stands in the way.
func CheckOf(line string, p Purpose) (Check, error) {
	file := parse(line)
	if file == nil {
		return Check{}, errors.New("its line cannot be taken apart")
	}
	d := &distiller{Purpose: p, line: line, walker: walker{vars: map[string]string{}, room: maxLine}, byStmt: map[*syntax.Stmt]*piece{}}
	for _, stmt := range file.Stmts {
		d.collect(stmt, false)
	}
	if err := d.choose(); err != nil {
		return Check{}, err
	}
	if file.Stmts = d.prune(file.Stmts); d.err != nil || len(d.leftOut) == 0 {
		return Check{Line: line}, d.err
	}
	var out strings.Builder
	err := syntax.NewPrinter(syntax.SingleLine(!strings.Contains(line, "<<"))).Print(&out, file)
	return Check{Line: strings.TrimSpace(out.String()), LeftOut: d.leftOut, Early: d.early, Late: d.late}, err
}

// piece is a pipeline or a single command: what is kept or left out as one.
type piece struct {
	stmt     *syntax.Stmt
	role     role
	commands []Command
	// needs is the piece that must have succeeded for this one to run.
	needs *piece
	// filtered says that a pipe hides its status.
	filtered, keep bool
}

type distiller struct {
	Purpose
	walker
	line        string
	pieces      []*piece
	byStmt      map[*syntax.Stmt]*piece
	leftOut     []string
	early, late []string
	err         error
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// collect cuts a statement into pieces. Tests are freed of their filters on the way.
func (d *distiller) collect(stmt *syntax.Stmt, filtered bool) {
	if d.IsTest != nil && d.peek(stmt) == tests {
		filtered = d.unfilter(stmt) || filtered
	}
	group := func(stmts []*syntax.Stmt) {
		for _, inner := range stmts {
			d.collect(inner, filtered)
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		if !isPipe(cmd) {
			d.collect(cmd.X, filtered)
			left := len(d.pieces)
			if d.collect(cmd.Y, filtered); cmd.Op == syntax.AndStmt && left > 0 && left < len(d.pieces) {
				d.pieces[left].needs = d.pieces[left-1]
			}
			return
		}
	case *syntax.Subshell:
		if len(stmt.Redirs) == 0 {
			outer := d.shell
			group(cmd.Stmts)
			d.shell = outer
			return
		}
	case *syntax.Block:
		if len(stmt.Redirs) == 0 {
			group(cmd.Stmts)
			return
		}
	}
	p := &piece{stmt: stmt, filtered: filtered}
	p.role, p.commands = d.judge(&d.walker, stmt)
	d.pieces, d.byStmt[stmt] = append(d.pieces, p), p
}

// peek gives a statement's role without following its cd commands.
func (d *distiller) peek(stmt *syntax.Stmt) role {
	w := d.walker
	r, _ := d.judge(&w, stmt)
	return r
}

func (d *distiller) judge(w *walker, stmt *syntax.Stmt) (r role, commands []Command) {
	w.found = nil
	w.stmt(stmt, Command{})
	if commands = w.found; len(commands) == 0 && slices.ContainsFunc(stmt.Redirs, redirectsStdout) {
		return edits, nil
	}
	syntax.Walk(stmt, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CaseClause, *syntax.FuncDecl: // the walker does not enter these
			r = max(r, unknown)
		case *syntax.DeclClause:
			r = max(r, prepares)
		case *syntax.CallExpr:
			if len(node.Args) == 0 || among(node.Args[0].Lit(), "cd pushd set") {
				r = max(r, prepares)
			}
		}
		return true
	})
	for _, c := range commands {
		r = max(r, d.roleOf(c, stmt))
	}
	return r, commands
}

func (d *distiller) roleOf(c Command, stmt *syntax.Stmt) role {
	switch r := roleOf(c.Words); {
	case d.IsTest != nil && d.IsTest(c.Words):
		return tests
	case r == looks && len(written(c)) > 0:
		return edits
	case r == unknown && stmt.Background:
		return prepares // a server for the check to talk to
	case r == unknown && d.Changed && writesFiles(d.source(stmt)+hereDocuments(stmt)):
		return edits
	default:
		return r
	}
}

func hereDocuments(stmt *syntax.Stmt) (text string) {
	for _, r := range stmt.Redirs {
		if r.Hdoc != nil {
			text += unquoted(r.Hdoc)
		}
	}
	return text
}

// unfilter takes off what comes between tests and the line's output, and reports whether there was a pipe or the like.
func (d *distiller) unfilter(stmt *syntax.Stmt) (filtered bool) {
	for {
		stmt.Redirs = slices.DeleteFunc(stmt.Redirs, func(r *syntax.Redirect) bool {
			drop := redirectsStdout(r) || r.N != nil && r.N.Value == "2" && r.Op != syntax.DplOut
			if drop {
				d.leave(r)
			}
			return drop
		})
		var inner *syntax.Stmt
		switch cmd := stmt.Cmd.(type) {
		case *syntax.BinaryCmd:
			if isPipe(cmd) && d.peek(cmd.Y) != tests {
				d.leftOut = append(d.leftOut, "| "+firstLine(d.source(cmd.Y)))
				inner = cmd.X
			}
		case *syntax.TimeClause:
			inner = cmd.Stmt
		case *syntax.CallExpr: // out=$(go test)
			if len(cmd.Args) == 0 && len(cmd.Assigns) == 1 && cmd.Assigns[0].Value != nil {
				syntax.Walk(cmd, func(node syntax.Node) bool {
					if subst, ok := node.(*syntax.CmdSubst); ok && inner == nil {
						inner = &syntax.Stmt{Cmd: &syntax.Subshell{Lparen: subst.Left, Rparen: subst.Right, Stmts: subst.Stmts}}
						d.leftOut = append(d.leftOut, cmd.Assigns[0].Name.Value+"="+Expanded)
					}
					return inner == nil
				})
			}
		}
		if inner == nil {
			return filtered
		}
		stmt.Cmd, stmt.Redirs, filtered = inner.Cmd, append(inner.Redirs, stmt.Redirs...), true
	}
}

func (d *distiller) source(node syntax.Node) string {
	from, to := min(int(node.Pos().Offset()), len(d.line)), min(int(node.End().Offset()), len(d.line))
	return d.line[from:max(from, to)]
}

func firstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return strings.TrimRight(first, "; ")
}

func (d *distiller) leave(node syntax.Node) { d.leftOut = append(d.leftOut, firstLine(d.source(node))) }

func (d *distiller) unclear(p *piece, why string) error {
	return fmt.Errorf("`%s` %s", firstLine(d.source(p.stmt)), why)
}

// prune drops the pieces that are not kept.
func (d *distiller) prune(stmts []*syntax.Stmt) (kept []*syntax.Stmt) {
	for _, stmt := range stmts {
		if stmt = d.pruned(stmt); stmt != nil {
			kept = append(kept, stmt)
		}
	}
	return kept
}

func (d *distiller) pruned(stmt *syntax.Stmt) *syntax.Stmt {
	if p := d.byStmt[stmt]; p != nil {
		if p.keep {
			return stmt
		}
		d.leave(stmt)
		return nil
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Subshell:
		if cmd.Stmts = d.prune(cmd.Stmts); len(cmd.Stmts) == 0 {
			return nil
		}
	case *syntax.Block:
		if cmd.Stmts = d.prune(cmd.Stmts); len(cmd.Stmts) == 0 {
			return nil
		}
	case *syntax.BinaryCmd:
		left, right := d.byStmt[cmd.X], d.byStmt[cmd.Y]
		// A condition stays with what it guards, and so does the exit after a cd that failed.
		if left != nil && right != nil && left.role == looks && right.keep && (cmd.Op == syntax.OrStmt || right.role == prepares) && right.role != looks && d.isCondition(left) {
			left.keep = true
		} else if left != nil && right != nil && left.keep && left.role == prepares && right.role == looks && cmd.Op == syntax.OrStmt {
			right.keep = true
		}
		x, y := d.pruned(cmd.X), d.pruned(cmd.Y)
		switch {
		case x == nil && y != nil && cmd.Op == syntax.OrStmt:
			if right != nil && right.role == looks {
				return nil
			}
			d.err = fmt.Errorf("`%s` ran only if what stands before it failed", firstLine(d.source(y)))
			return y
		case x == nil:
			return y
		case y == nil:
			return x
		}
		cmd.X, cmd.Y = x, y
	}
	return stmt
}

func (d *distiller) isCondition(p *piece) bool {
	return len(p.commands) == 0 || among(path.Base(p.commands[0].Words[0]), "test [ which type")
}
