package testrun

import (
	"path"
	"slices"
	"strings"
)

// unwrap drops the words that only start another program, such as "timeout 60" and "uv run".
func (in *invocation) unwrap(words []string) []string {
	for len(words) > 1 {
		name := program(words[0])
		switch two := name + " " + words[1]; {
		case among(name, "env xargs time nice nohup sudo exec stdbuf xvfb-run npx pnpx bunx uvx c8 nyc cross-env dotenv chronic unbuffer caffeinate setsid") || name == "command" && words[1][:min(1, len(words[1]))] != "-":
			words = in.skipOptions(words[1:], "-u -n -p --package --with --from --python -r --reporter -e")
		case name == "rtk":
			if words = in.skipOptions(words[1:], ""); len(words) > 1 && among(words[0], "proxy test err summary") {
				words = words[1:]
			}
		case name == "timeout" || name == "gtimeout":
			words = in.skipOptions(words[1:], "-s -k --signal --kill-after")
			words = words[min(1, len(words)):]
		case words[1] == "run" && among(name, "uv poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba coverage"),
			among(words[1], "exec dlx x") && among(name, "npm pnpm yarn bun bundle mise"), two == "go tool":
			words = in.skipOptions(words[2:], "--with --python -p --extra --group --package --env-file -n --name -e --source --project")
		case name == "python" && slices.Contains(words[:min(len(words)-1, 6)], "-m"):
			words = words[slices.Index(words, "-m")+1:]
		case among(name, "yarn pnpm node php") && isRunner(words[1:]):
			words = words[1:]
		default:
			return words
		}
	}
	return words
}

// behindPrefix finds a runner after a program that is not known here, as in "doppler run -- pytest".
// Only the output can tell whether that started it.
func behindPrefix(words []string) (*runner, []string) {
	const reach = 6
	if among(program(words[0]), "echo printf cat grep egrep rg ag sed awk head tail less find ls which type man git gh ssh kubectl tm pip pip3 uv") {
		return nil, nil // these print old reports, or run tests on other files
	}
	for i := 1; i < min(len(words), reach); i++ {
		if r, args := findRunner(new(invocation).unwrap(words[i:])); r != nil {
			return r, args
		}
	}
	return nil, nil
}

// tool returns the runner, or the one that a build tool's goal starts.
func (in invocation) tool() *runner {
	name, _, _ := strings.Cut(in.wrapper, " ")
	if i := slices.IndexFunc(runners(), func(r *runner) bool { return among(name, r.behind) }); i >= 0 {
		return runners()[i]
	}
	return in.runner
}

func isRunner(words []string) bool {
	r, _ := findRunner(words[:min(len(words), 4)])
	return r != nil
}

func (in *invocation) skipOptions(words []string, valued string) []string {
	for len(words) > 0 && (strings.HasPrefix(words[0], "-") || strings.Contains(words[0], "=")) {
		if len(words) > 1 && among(words[0], "-C --directory --chdir") {
			in.dir, words = join(in.dir, words[1]), words[1:]
		} else if len(words) > 1 && among(words[0], valued) {
			words = words[1:]
		}
		words = words[1:]
	}
	return words
}

// readWrapper reports whether words may run tests through a script, a build tool or a runner with no file here.
func (in *invocation) readWrapper(words []string) bool {
	name, args := program(words[0]), words[1:]
	options := runner{
		dry:     "--dry-run --just-print --list --listTests --collect-only --no-run -DskipTests",
		names:   "-t= -k= -g= --grep= --testNamePattern= --test-name-pattern=",
		narrows: "-w= --workspace= --filter= -F= --tests= -Dtest= -e= -pl= -m= -f= --testPathPattern= --testPathPatterns= --onlyChanged --changed --shard= --project=",
		chdir:   "-C= --prefix= --cwd= --dir= --directory=",
		values:  "--reporter= --maxWorkers= --timeout=",
	}
	script := among(name, "sh bash zsh python node tsx ts-node ruby perl php")
	switch {
	case among(name, "make gmake"):
		options.dry += " -n"
		options.names, options.narrows = "", "-f="
	case among(name, "npm yarn pnpm bun turbo nx lerna"):
		in.language = "js"
	case among(name, "tox nox pest ava tap jasmine karma behave nose2 busted"):
		in.wrapper = name
		return in.readArgs(&options, args)
	case script, among(name, "just task rake rails mvn mvnw gradle gradlew sbt dotnet mix swift deno dart flutter zig stack cabal bazel "+
		"meson ninja composer ng lein hatch pdm mage mise react-scripts docker docker-compose"):
	case strings.Contains(words[0], "/") && !among(name, "test [") && !hasPrefix(words[0], "/bin/", "/usr/"):
		name, args, script = "sh", words, true
	default:
		return false
	}
	if !in.readArgs(&options, args) {
		return false
	}
	operands := slices.DeleteFunc(in.targets, func(word string) bool { return word == "run" || word == "run-script" || isNumber(word) })
	if len(operands) > 0 && (among(operands[0], "install i ci add remove logs view info ls why") && args[0] != "run" && !among(name, "mvn mvnw") || script && among(args[0], "-c -e -n --check")) {
		return false
	}
	goal := slices.IndexFunc(operands, func(word string) bool {
		return namesTests(word) || word == "t" && in.language == "js" || word == "check" && name == "make"
	})
	// Behind a script or a package manager, later words are arguments: "node build.js test/a".
	if goal > 0 && (script && operands[goal] != "test" || in.language == "js" && operands[0] != "workspace" || strings.HasPrefix(name, "docker")) {
		goal = -1
	}
	in.unsure, in.targets = goal < 0, nil
	if goal < 0 {
		in.wrapper = strings.Join(append([]string{name}, operands...), " ")
		return !script || len(operands) > 0 && name != "node" && name != "python" || slices.ContainsFunc(operands, func(w string) bool { return strings.Contains(w, "test") })
	}
	if operands[goal] == "t" {
		operands[goal] = "test"
	}
	in.wrapper = name + " " + path.Clean(operands[goal])
	if script || in.language == "js" {
		in.wrapper = strings.Join(slices.Concat([]string{name}, operands[:goal], []string{path.Clean(operands[goal])}), " ")
	}
	for _, word := range operands[goal+1:] {
		if strings.Contains(word, "=") || !script && in.language != "js" {
			in.narrows = append(in.narrows, word)
		} else {
			in.targets = append(in.targets, word)
		}
	}
	return true
}

// namesTests reports whether a goal or a script is named for running tests, as test:unit and run_tests.sh are.
func namesTests(word string) bool {
	if strings.Contains(word, "=") {
		return false
	}
	found := false
	for part := range strings.FieldsFuncSeq(strings.ToLower(path.Base(word)), func(r rune) bool { return strings.ContainsRune("-_:.", r) }) {
		if among(part, "build clean lint gen generate setup install deps data db compile create seed") {
			return false
		}
		found = found || among(part, "test tests spec specs runtests unittest unittests pytest e2e")
	}
	return found
}
