package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxLine  = 64 << 10
	maxDepth = 300
)

// OnlyReads reports whether a bash line is sure to change no file: every
// command is a known reader such as grep, ls or git log, used without its
// writing options, and nothing is redirected to a file. Whatever is unsure is
// false. Aliases, functions and programs' own configuration are not seen.
func OnlyReads(line string) bool {
	// The parser takes a carriage return for a space and skips NUL; bash does neither.
	if len(line) > maxLine || strings.ContainsAny(line, "\r\x00") || depthBound(line) > maxDepth {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) == 0 {
		return false
	}
	reads := true
	syntax.Walk(file, func(node syntax.Node) bool {
		reads = reads && nodeReads(node)
		return reads
	})
	return reads
}

// depthBound counts whatever could make the parser recurse, quoted or not.
func depthBound(line string) int {
	n := 0
	for _, opener := range [...]string{"(", "{", "[", "|", "&", "`", "if", "for", "while", "until", "case", "select", "time", "coproc", "function"} {
		n += strings.Count(line, opener)
	}
	return n
}

// nodeReads judges one node; its children are judged in their turn.
func nodeReads(node syntax.Node) bool {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.IfClause,
		*syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted, *syntax.CmdSubst, *syntax.ProcSubst:
		return true
	case *syntax.Stmt:
		return !node.Background && !node.Coprocess
	case *syntax.CallExpr:
		return len(node.Args) > 0 && commandReads(arguments(node.Args))
	case *syntax.Assign:
		// Others, like PATH and GIT_EXTERNAL_DIFF, choose what is run.
		return node.Name != nil && node.Index == nil &&
			(strings.HasPrefix(node.Name.Value, "LC_") || among(node.Name.Value, "LANG TZ NO_COLOR COLUMNS"))
	case *syntax.Redirect:
		return redirectReads(node)
	case *syntax.ParamExp:
		// The other forms can assign, or evaluate a variable's value as code.
		return !node.Excl && node.Index == nil && node.Slice == nil && node.Exp == nil
	}
	return false
}

func redirectReads(redirect *syntax.Redirect) bool {
	target := argumentOf(redirect.Word)
	switch redirect.Op {
	case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return true
	case syntax.DplOut:
		return target.exact && among(target.text, "1 2 - /dev/null")
	default:
		return target.exact && target.text == "/dev/null"
	}
}

// An argument is a word as the program will get it, as far as that is known.
type argument struct {
	text  string // up to the first expansion
	exact bool   // nothing is expanded, so text is all of it
	split bool   // an expansion may add further words of any kind
}

// unsure reports whether the argument could turn out to be any option.
func (a argument) unsure() bool {
	return a.split || !a.exact && (a.text == "" || a.text[0] == '-')
}

func arguments(words []*syntax.Word) []argument {
	args := make([]argument, len(words))
	for i, word := range words {
		args[i] = argumentOf(word)
	}
	return args
}

func argumentOf(word *syntax.Word) argument {
	var text []byte
	arg := argument{exact: true}
	add := func(literal string, escapable func(byte) bool, expanding string) {
		for i := 0; i < len(literal) && arg.exact; i++ {
			if literal[i] == '\\' && i+1 < len(literal) && escapable(literal[i+1]) {
				i++
			} else if strings.IndexByte(expanding, literal[i]) >= 0 {
				arg.exact = false
				return
			}
			text = append(text, literal[i])
		}
	}
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			add(part.Value, func(byte) bool { return true }, "*?[{")
		case *syntax.SglQuoted:
			arg.exact = arg.exact && !part.Dollar
			add(part.Value, func(byte) bool { return false }, "")
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				if literal, ok := inner.(*syntax.Lit); ok {
					add(literal.Value, func(c byte) bool { return strings.IndexByte("\"\\$`", c) >= 0 }, "")
					continue
				}
				param, _ := inner.(*syntax.ParamExp)
				arg.exact, arg.split = false, arg.split || param != nil && param.Param != nil && param.Param.Value == "@"
			}
		default:
			arg.exact, arg.split = false, true
		}
	}
	arg.text = string(text)
	return arg
}

// among reports whether word is one of the space-separated words of list.
func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
