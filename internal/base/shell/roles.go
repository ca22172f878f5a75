package shell

import (
	"path"
	"slices"
	"strings"
)

// role is what a command is for. Of several in one statement, the latest in this list counts.
type role int

const (
	// looks only prints or decides.
	looks role = iota
	// prepares sets the folder, the variables or the tools of what follows.
	prepares
	// aside changes something other than the project's files, and no check needs it again: an install, a commit.
	aside
	lints
	builds
	edits
	unknown
	tests
)

// launched drops the words that only start another program.
func launched(words []string) []string {
	for len(words) > 1 {
		switch name := path.Base(words[0]); {
		case among(name, "env time nice sudo command npx pnpx bunx uvx xargs timeout rtk"):
			words = words[1:]
		case among(words[1], "run exec dlx") && among(name, "uv poetry pipenv pdm bundle"), among(words[1], "exec dlx") && among(name, "npm pnpm yarn"),
			strings.HasPrefix(name, "python") && words[1] == "-m":
			words = words[2:]
		default:
			return words
		}
		for len(words) > 1 && (strings.Contains(words[0], "=") || strings.IndexAny(words[0], "-0123456789") == 0) {
			words = words[1:]
		}
	}
	return words
}

func roleOf(words []string) role {
	exact := make([]argument, len(words))
	for i, word := range words {
		exact[i] = argument{text: word, exact: true}
	}
	if commandReads(exact) {
		return looks
	}
	if words = launched(words); len(words) == 0 {
		return unknown
	}
	name, args := path.Base(words[0]), words[1:]
	given := func(list string) bool {
		return slices.ContainsFunc(args, func(a string) bool { return among(a, list) })
	}
	inPlace := slices.ContainsFunc(args, func(a string) bool {
		return strings.HasPrefix(a, "--in-place") || strings.HasPrefix(a, "-") && strings.HasPrefix(strings.TrimLeft(a, "-0123456789pnlaErsuz"), "i") && a[1] != '-'
	})
	verb := ""
	if i := slices.IndexFunc(args, func(a string) bool { return !strings.HasPrefix(a, "-") && a != "run" }); i >= 0 {
		verb = args[i]
	}
	manager := among(name, "npm pnpm yarn bun")
	goal, _, _ := strings.Cut(verb, ":")
	if !manager && !among(name, "make gmake just task go cargo ruff dotnet deno biome") {
		goal = ""
	}
	checks := given("--check -c --diff --dry-run --list-different --verify-no-changes check") || strings.HasSuffix(verb, ":check")
	switch {
	case among(name, "sed gsed perl ruby") && inPlace, name == "awk" && given("inplace"), name == "find" && given("-delete -i"),
		among(name, fileTools+" patch apply_patch rmdir truncate ed dos2unix"), given("--fix --write") && name != "node", goal == "fix", goal != "" && strings.HasSuffix(verb, ":fix"):
		return edits
	case among(name, "gofmt goimports gofumpt shfmt clang-format prettier"):
		return pick(given("-w -i"), edits, lints)
	case among(name, "black isort rustfmt autopep8 yapf"), among(goal, "fmt format prettier"):
		return pick(checks, lints, edits)
	case name == "git":
		return pick(among(verb, "add commit push fetch tag branch config"), aside, edits)
	case among(name, "test [ : awk sed exit return printenv date less more wait type ps"), len(args) == 1 && given("--version -v -V version"):
		return looks
	case among(name, "source . unset popd ulimit umask shopt setopt sleep nvm alias hash"), among(verb, "activate shell env hook init shellenv") && among(name, "conda mamba micromamba pyenv rbenv fnm mise direnv opam brew"),
		name == "eval" && len(args) == 1 && args[0] == Expanded, among(name, "mktemp nproc seq yes"):
		return prepares
	case (manager || among(name, "pip pip3 uv poetry bundle apt-get brew composer")) && (given("install ci sync") || among(verb, "i add remove uninstall")),
		name == "go" && among(verb, "mod get clean"), name == "cargo" && among(verb, "add fetch update"), among(name, "kill pkill clear"):
		return aside
	case among(name, "eslint mypy pyright flake8 pylint golangci-lint staticcheck shellcheck rubocop py_compile"), among(goal, "lint vet clippy typecheck type-check"),
		goal == "check" && name != "make", name == "tsc" && given("--noEmit"), name == "node" && given("--check"):
		return lints
	case among(goal, "build compile generate clean all"), among(name, "make gmake") && (verb == "" || among(args[0], "-C -j")),
		among(name, "tsc cmake ninja meson cc gcc g++ c++ clang clang++ javac rustc esbuild webpack rollup configure"), verb == "build" && !strings.Contains(words[0], "/"),
		among(name, "build.sh compile.sh setup.sh"), among(name, "sh bash") && among(path.Base(verb), "build.sh compile.sh setup.sh"):
		return builds
	}
	return unknown
}

// fileTools change just the files that their operands name.
const fileTools = "rm mv cp ln touch mkdir chmod tee"

// written lists the files that a command changes, or nil if its words do not tell.
func written(c Command) (files []string) {
	if c.Stdout != "" && c.Stdout != "/dev/null" && c.Stdout != Expanded {
		files = append(files, c.Stdout)
	}
	if name := path.Base(c.Words[0]); among(name, fileTools) {
		operands := slices.DeleteFunc(slices.Clone(c.Words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
		if among(name, "cp ln chmod") {
			operands = operands[max(len(operands)-1, 0):]
		}
		files = append(files, operands...)
	}
	return files
}

// writesFiles reports whether a script that is given inline is seen to write a file.
func writesFiles(script string) bool {
	return slices.ContainsFunc([]string{"writeFile", "write_text(", "write_bytes(", `,'w')`, `, 'w')`, `,"w")`, `, "w")`, "File.write"}, func(call string) bool {
		return strings.Contains(script, call)
	})
}

func pick(condition bool, yes, no role) role {
	if condition {
		return yes
	}
	return no
}
