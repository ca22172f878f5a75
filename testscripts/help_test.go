package testscripts

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"timemachine/internal/base/shell"
	"timemachine/internal/setup/manual"
	"timemachine/internal/testkit/testkit"
	"timemachine/internal/ui/term"
	"timemachine/internal/ui/verbs"
)

func wholeGrammar(t *testing.T) verbs.Grammar {
	t.Helper()
	g, err := verbs.AskAll(testkit.Dir(t))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// stdoutOf runs a program that must succeed with nothing on stderr.
func stdoutOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%q: %v\n%s%s", cmd.Args, err, out, &stderr)
	}
	return string(out)
}

// needProgram skips a test that cannot run here, unless REQUIRE_SHELLS forbids that.
func needProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("REQUIRE_SHELLS") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

func TestTheVerbTableMatchesTheGrammars(t *testing.T) {
	t.Parallel()
	programs, _ := filepath.Glob(filepath.Join(testkit.Dir(t), "tm-*"))
	for _, program := range programs {
		if filepath.Base(program) == "tm-hook" {
			continue // it has no grammar, and hands its arguments to tm-record
		}
		g, err := verbs.Ask(filepath.Split(program))
		if err != nil {
			t.Fatal(err)
		}
		for _, command := range g.Commands {
			for _, name := range append(command.Aliases, command.Name) {
				if verb, _ := verbs.Find(name); verb.Program != filepath.Base(program) {
					t.Errorf("tm does not send %q to %s", name, filepath.Base(program))
				}
			}
		}
	}

	g := wholeGrammar(t)
	bare := strings.NewReplacer("[", "", "]", "")
	for _, verb := range verbs.All() {
		command, _ := g.Find(verb.Name)
		known := command.Usage()
		for _, flag := range command.Flags {
			known += " " + flag.Short + " " + flag.Name + " " + flag.Placeholder
		}
		for word := range strings.FieldsSeq(bare.Replace(verb.Args)) {
			if !slices.Contains(strings.Fields(bare.Replace(known)), word) {
				t.Errorf("tm help gives %s %q, which is not in: %s", verb.Name, word, known)
			}
		}
	}
	// tm has no grammar, yet must find the verb behind any of these.
	for _, flag := range g.Common {
		for _, spelling := range strings.Split(flag.Names(), ", ") {
			args := append(strings.Fields(spelling+" "+flag.Placeholder), "diff")
			if got := verbs.Parse(args).Verb; got != "diff" && "--"+got != flag.Name {
				t.Errorf("tm %q goes to %s", args, got)
			}
		}
	}
}

func TestEveryVerbHasHelpAndAVersion(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	fits := func(text string) {
		for line := range strings.Lines(text) {
			if term.Width(strings.TrimSuffix(line, "\n")) > verbs.Columns {
				t.Errorf("too wide: %s", line)
			}
		}
	}
	list := stdoutOf(t, s.Command("tm", "help"))
	fits(list)
	for _, flag := range verbs.Shown(wholeGrammar(t).Common) {
		_, isVerb := verbs.Find(flag.Name[2:])
		if want := "\n  " + cmp.Or(flag.Short, flag.Name) + " " + flag.Placeholder; !isVerb && !strings.Contains(list, want) {
			t.Errorf("tm help lacks %q", want)
		}
	}
	version := strings.TrimPrefix(stdoutOf(t, s.Command("tm", "--version")), "tm ")
	for _, verb := range verbs.All() {
		text := stdoutOf(t, s.Command("tm", "help", verb.Name))
		fits(text)
		if !strings.Contains(text, "\nExamples:\n  ") {
			t.Errorf("tm help %s has no example", verb.Name)
		}
		for _, flag := range []string{"--help", "-h"} {
			if got := stdoutOf(t, s.Command("tm", verb.Name, flag)); got != text {
				t.Errorf("tm %s %s is not tm help %[1]s:\n%[3]s", verb.Name, flag, got)
			}
		}
		for _, cmd := range []*exec.Cmd{s.Command("tm", verb.Name, "--version"), s.Command(verb.Program, "--version")} {
			if got := stdoutOf(t, cmd); strings.TrimPrefix(got, "tm ") != version {
				t.Errorf("%q prints %q, want %q", cmd.Args, got, version)
			}
		}
	}
}

// tmCalls returns the arguments of each tm in a shell line.
func tmCalls(t *testing.T, line string) (calls [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && filepath.Base(call.Args[0].Lit()) == "tm" {
			words, err := shell.Split(line[call.Args[0].End().Offset():call.End().Offset()])
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			calls = append(calls, words)
		}
	}
	return calls
}

func TestEveryExampleParses(t *testing.T) {
	t.Parallel()
	s, g := testkit.New(t), wholeGrammar(t)
	// These variables are checked once the whole line has parsed, and before anything runs.
	parses := func(args ...string) (bool, []byte) {
		cmd := s.Command("tm", args...)
		cmd.Env = append(cmd.Env, "TM_FORMAT=parsed", "TM_COLOR=parsed")
		out, err := cmd.CombinedOutput()
		verb, _ := verbs.Find(verbs.Parse(args).Verb)
		return bytes.Contains(out, []byte(`cannot be "parsed"`)) || verb.Program == verbs.Dispatcher && err == nil, out
	}
	for _, wrong := range []string{"show", "show 1 2", "log --nope", "log -n x", "log -a -n 1", "help nope"} {
		if ok, _ := parses(strings.Fields(wrong)...); ok {
			t.Fatalf("tm %s passes for an example", wrong)
		}
	}
	for _, command := range g.Commands {
		shown := false
		for _, example := range command.Examples {
			for _, args := range tmCalls(t, example.Line) {
				shown = shown || verbs.Parse(args).Verb == command.Name
				if ok, out := parses(args...); !ok {
					t.Errorf("%s\n%s", example.Line, out)
				}
			}
		}
		if !shown {
			t.Errorf("no example of tm %s uses it", command.Name)
		}
	}
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	t.Parallel()
	s := recordedProject(t)
	// Those that change the installation, need git, a second project or a lost file, run for long or have no JSON show only their help.
	lines := map[string]string{
		"show": "1", "diff": "0", "compare": "main main", "ls": "1", "cat": "1 a.txt", "blame": "a.txt", "rerun": "1 --session s1",
		"revert": "1", "pick": "1", "restore": "0", "export": "1 ../out", "fork": "1 ../out-fork --session s1", "run": "-- true", "forget": "--all", "watch": "--stop",
		"at": "--help", "commits": "--help", "push": "--help", "pull": "--help",
		"adopt": "--help", "recover": "--help", "completion": "zsh", "install": "--help", "uninstall": "--help", "demo": "--help", "doctor": "--help",
	}
	for _, verb := range verbs.All() {
		for _, args := range []string{lines[verb.Name], "--json " + strings.Replace(lines[verb.Name], "../out", "../out2", 1), "--help", "--version"} {
			reader, writer, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			_ = reader.Close()
			var stderr bytes.Buffer
			cmd := s.Command("tm", strings.Fields(verb.Name+" "+args)...)
			cmd.Stdout, cmd.Stderr = writer, &stderr
			if verb.Name == "mcp" {
				cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n")
			}
			err = cmd.Run()
			_ = writer.Close()
			if err != nil || stderr.Len() > 0 {
				t.Errorf("tm %s %s: %v\n%s", verb.Name, args, err, &stderr)
			}
		}
	}
}

func TestManPages(t *testing.T) {
	t.Parallel()
	mandoc := needProgram(t, "mandoc")
	files, err := manual.Files(testkit.Dir(t))
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string, args ...string) string {
		cmd := exec.Command(mandoc, args...)
		cmd.Stdin = bytes.NewReader(files["share/man/man1/"+name+".1"])
		return stdoutOf(t, cmd)
	}
	check := func(name string, want ...string) {
		if faults := read(name, "-T", "lint", "-W", "warning"); faults != "" {
			t.Errorf("%s: %s", name, faults)
		}
		var text []rune
		for _, r := range read(name, "-T", "utf8", "-O", "width=1000") {
			if text = append(text, r); r == '\b' { // bold and italics are overstruck
				text = text[:len(text)-2]
			}
		}
		page := strings.Join(strings.Fields(string(text)), " ")
		for _, part := range want {
			if !strings.Contains(page, strings.Join(strings.Fields(part), " ")) {
				t.Errorf("%s lacks %q:\n%s", name, part, page)
			}
		}
	}
	g := wholeGrammar(t)
	front := []string{"ENVIRONMENT", "FILES", verbs.StepNames, verbs.ExitStatus, "--session ID"}
	for _, verb := range verbs.All() {
		front = append(front, verb.Summary)
		command, _ := g.Find(verb.Name)
		want := slices.Concat(command.About, []string{"tm-" + verb.Name, "SEE ALSO tm(1)"})
		for _, flag := range verbs.Shown(command.Flags) {
			want = append(want, flag.Usage()+" "+flag.Help)
		}
		for _, example := range command.Examples {
			want = append(want, example.Line+" "+example.Note)
		}
		check("tm-"+verb.Name, want...)
	}
	check("tm", front...)
}
