package shell

import (
	"slices"
	"strings"
)

// readers have no option that writes a file or runs another program.
const readers = "grep egrep fgrep ls cat head tail wc pwd cd echo true false stat du df which basename dirname " +
	"realpath readlink cut tr nl tac rev paste comm cmp diff od jq column whoami id uname " +
	"md5sum sha1sum sha256sum shasum cksum"

func commandReads(args []argument) bool {
	if !args[0].exact {
		return false
	}
	name := args[0].text
	for _, dir := range [...]string{"/usr/bin/", "/bin/"} {
		if base, ok := strings.CutPrefix(name, dir); ok {
			name = base
			break
		}
	}
	if args = args[1:]; among(name, readers) {
		return true
	}
	if slices.ContainsFunc(args, argument.unsure) {
		return false
	}
	switch name {
	case "rg":
		return !hasOption(args, "", "--pre --hostname-bin")
	case "sort":
		return !hasOption(args, "oT", "--output --compress-program --temporary-directory")
	case "tree":
		return !hasOption(args, "oR", "--output")
	case "file":
		return !hasOption(args, "C", "--compile")
	case "printf":
		return !hasOption(args, "v", "")
	case "uniq": // a second file is the output
		return !slices.ContainsFunc(args, func(a argument) bool { return !a.exact || a.text == "--" }) &&
			!slices.ContainsFunc(args[:max(len(args)-1, 0)], func(a argument) bool { return len(a.text) < 2 || a.text[0] != '-' })
	case "find":
		return !slices.ContainsFunc(args, func(a argument) bool {
			return among(a.text, "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls")
		})
	case "xargs":
		return xargsReads(args)
	case "sed":
		return sedReads(args)
	case "git":
		return gitReads(args)
	}
	return false
}

// hasOption reports whether args hold one of the short options, alone or in a
// cluster, or one of the long options, whole or abbreviated.
func hasOption(args []argument, short, long string) bool {
	for _, arg := range args {
		name, _, _ := strings.Cut(arg.text, "=")
		switch {
		case strings.HasPrefix(name, "--"):
			for option := range strings.SplitSeq(long, " ") {
				if name != "--" && strings.HasPrefix(option, name) {
					return true
				}
			}
		case strings.HasPrefix(name, "-") && strings.ContainsAny(arg.text, short):
			return true
		}
	}
	return false
}

// xargsReads allows only programs that are safe with any arguments at all.
func xargsReads(args []argument) bool {
	for _, arg := range args {
		if !among(arg.text, "-0 -r -n1 --null --no-run-if-empty") {
			return arg.exact && among(arg.text, readers)
		}
	}
	return false
}

func gitReads(args []argument) bool {
	for len(args) > 0 && args[0].exact && strings.HasPrefix(args[0].text, "-") {
		switch {
		case args[0].text == "-C" && len(args) > 1 && args[1].exact:
			args = args[2:]
		case among(args[0].text, "--no-pager -P --no-optional-locks"):
			args = args[1:]
		default:
			return false
		}
	}
	if len(args) == 0 || !args[0].exact {
		return false
	}
	verb, args := args[0].text, args[1:]
	switch verb {
	case "status", "log", "diff", "show", "blame", "shortlog", "describe", "rev-parse", "rev-list", "merge-base",
		"ls-files", "ls-tree", "check-ignore", "show-ref", "cat-file", "grep":
		return !hasOption(args, "O", "--output --ext-diff --textconv --filters --open-files-in-pager")
	case "branch", "remote", "tag":
		return !slices.ContainsFunc(args, func(a argument) bool { return !among(a.text, "-a -r -v -vv --list --all --show-current") })
	}
	return false
}

func sedReads(args []argument) bool {
	// The first operand is the script only when no -e gives one.
	scripted := slices.ContainsFunc(args, func(a argument) bool { return among(a.text, "-e -ne") })
	for i := 0; i < len(args); i++ {
		switch text := args[i].text; {
		case among(text, "-e -ne"):
			if i++; i == len(args) || !args[i].exact || !sedScriptReads(args[i].text) {
				return false
			}
		case strings.HasPrefix(text, "-"):
			if strings.Trim(text[1:], "nErsuz") != "" && !among(text, "--quiet --silent") {
				return false
			}
		case !scripted:
			if scripted = true; !args[i].exact || !sedScriptReads(text) {
				return false
			}
		}
	}
	return scripted
}

// sedScriptReads accepts addresses, the commands that print, skip or quit, and
// s without its w and e flags.
func sedScriptReads(script string) bool {
	for script != "" {
		var ok bool
		c := script[0]
		script = script[1:]
		switch {
		case c == '/':
			script, ok = skipDelimited(script, c)
		case c == 's' && script != "" && strings.IndexByte("/|#,:@", script[0]) >= 0:
			delimiter := script[0]
			if script, ok = skipDelimited(script[1:], delimiter); ok {
				script, ok = skipDelimited(script, delimiter)
			}
			script = strings.TrimLeft(script, "gI")
		default:
			ok = strings.IndexByte("0123456789,$+~!;{} \npPdq=", c) >= 0
		}
		if !ok {
			return false
		}
	}
	return true
}

// skipDelimited moves past a pattern's closing delimiter. Seds disagree on
// whether one inside brackets counts, so that is refused.
func skipDelimited(script string, delimiter byte) (rest string, ok bool) {
	open := 0
	for i := 0; i < len(script); i++ {
		switch script[i] {
		case delimiter:
			return script[i+1:], open == 0
		case '\\':
			if open == 0 {
				i++
			}
		case '[':
			open++
			if strings.HasPrefix(script[i+1:], "]") || strings.HasPrefix(script[i+1:], "^]") {
				return "", false
			}
		case ']':
			open = max(open-1, 0)
		}
	}
	return "", false
}
