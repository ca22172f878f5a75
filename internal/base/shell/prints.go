package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// PrintedVariables names the variables whose values a bash line writes to its own output with echo,
// printf or printenv. What goes to a file, or through a pipe to anything but a text filter, does not count.
func PrintedVariables(line string) (names []string) {
	if !strings.Contains(line, "echo") && !strings.Contains(line, "print") && !strings.Contains(line, "<<") {
		return nil // which spares parsing most lines
	}
	if file := parse(line); file != nil {
		return printed(file)
	}
	return nil
}

const filters = "cat head tail cut tr tee sed awk grep rev sort uniq fold base64 xxd od hexdump jq xargs"

func printed(root syntax.Node) (names []string) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			return false
		case *syntax.BinaryCmd:
			if (node.Op == syntax.Pipe || node.Op == syntax.PipeAll) && !isFilter(node.Y) {
				names = append(names, printed(node.Y)...)
				return false
			}
		case *syntax.Stmt:
			if slices.ContainsFunc(node.Redirs, toFile) {
				return false
			}
			for _, r := range node.Redirs {
				if r.Op == syntax.WordHdoc && isFilter(node) {
					names = append(names, expanded(r.Word)...)
				} else if r.Hdoc != nil && isFilter(node) {
					names = append(names, expanded(r.Hdoc)...)
				}
			}
		case *syntax.CallExpr:
			names = append(names, printedBy(node.Args)...)
		}
		return true
	})
	return names
}

// printedBy looks past whatever starts the printing program, such as sudo, ssh or docker exec.
func printedBy(args []*syntax.Word) (names []string) {
	for i, arg := range args {
		switch program := path.Base(arg.Lit()); program {
		case "echo", "printf", "print", "printenv":
			for _, word := range args[i+1:] {
				if names = append(names, expanded(word)...); program == "printenv" {
					names = append(names, unquoted(word))
				}
			}
			return names
		case "-c", "-lc", "-ic", "-ec":
			if i+1 < len(args) {
				return PrintedVariables(unquoted(args[i+1]))
			}
		}
	}
	return nil
}

func unquoted(word *syntax.Word) string {
	w := walker{room: maxLine}
	return w.text(word.Parts, false)
}

// expanded names the variables whose values are in a word. ${#X} and ${X:+set} only tell of X.
func expanded(word *syntax.Word) (names []string) {
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ParamExp:
			tells := node.Length || node.Exp != nil && (node.Exp.Op == syntax.AlternateUnset || node.Exp.Op == syntax.AlternateUnsetOrNull)
			if !tells && node.Param != nil {
				names = append(names, node.Param.Value)
			}
		case *syntax.CmdSubst:
			for _, stmt := range node.Stmts {
				names = append(names, printed(stmt)...)
			}
			return false
		}
		return true
	})
	return names
}

func isFilter(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && among(path.Base(call.Args[0].Lit()), filters) && !slices.ContainsFunc(stmt.Redirs, toFile)
}

func toFile(r *syntax.Redirect) bool {
	return redirectsStdout(r) && !among(r.Word.Lit(), "/dev/stdout /dev/stderr")
}
