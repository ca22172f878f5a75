package cli

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/version"
)

type listCommand struct {
	Step    string   `arg:"" optional:""`
	Exclude []string `sep:"none"`
}

func (*listCommand) TakesRest() string { return RestPaths }
func (*listCommand) Help() string      { return "Examples:\ntm list 3  step 3" }

func (c *listCommand) Run(env *Env) error {
	step, err := env.Step(c.Step)
	if err != nil {
		return err
	}
	env.Printf("list %q %q %q\n", step, env.Rest, c.Exclude)
	return nil
}

type tryCommand struct {
	What  string   `arg:""`
	Words []string `arg:"" optional:""`
}

func (c *tryCommand) Run(env *Env) error {
	switch c.What {
	case "look":
		env.Printf("%v %d %s\n", env.Tree, env.Columns, env.Paint.Red("x"))
	case "json":
		return env.PrintJSON(c.Words)
	case "command":
		env.Printf("%s\n", env.Command(c.Words...))
	case "act":
		return env.RequirePerson()
	case "late":
		env.Printf("{}\n")
		fallthrough
	case "refuse":
		return fail.Refused("no \x1b[2J").Hint("wait")
	case "status":
		return fail.Status(7)
	case "page":
		env.Terminal = true
		env.Page()
		env.Printf("text\n")
	case "flood":
		for {
			if err := env.PrintJSON("y"); err != nil {
				return err
			}
		}
	}
	return nil
}

// The test binary doubles as a program, so that streams and statuses are real.
func TestMain(m *testing.M) {
	if os.Getenv("BE_PROGRAM") != "" {
		Main("tm-list", &struct {
			Globals
			List listCommand `cmd:""`
			Try  tryCommand  `cmd:""`
		}{})
	}
	os.Exit(m.Run())
}

func program(t *testing.T, env, args string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, strings.Fields(args)...)
	cmd.Env = append(strings.Fields(env), "BE_PROGRAM=1", "PATH="+os.Getenv("PATH"), "GOCOVERDIR="+t.TempDir())
	return cmd
}

func run(t *testing.T, cmd *exec.Cmd) (stderr string, code int) {
	t.Helper()
	var text strings.Builder
	cmd.Stderr = &text
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return text.String(), cmd.ProcessState.ExitCode()
}

func TestProgram(t *testing.T) {
	const red = "\x1b[31mx\x1b[0m"
	for _, c := range []struct {
		env, args, stdin string
		stdout, stderr   string // stderr is a part; "" means silence
		code             int
	}{
		{args: "", stdout: `list "" [] []`},
		{args: "4 --exclude a,\xff", stdout: `list "4" [] ["a,\xff"]`},
		{args: "--exclude a list 4", stdout: `list "4" [] ["a"]`},
		{args: "-- try --help -- \xff", stdout: `list "" ["try" "--help" "--" "\xff"] []`},
		{args: "-C dir list \xfe -- a", stdout: `list "\xfe" ["a"] []`},
		{args: "try json -- -odd --version", stdout: `["-odd","--version"]`},
		{args: "try json <\u009b\x7f\u202e>", stdout: `["<\u009b\u007f\u202e>"]`},
		{args: "try --version", stdout: version.String()},
		{args: "--nope", stderr: "tm: hint: see tm list --help", code: 2},
		{args: "try", stderr: "tm: hint: see tm try --help", code: 2},
		{args: "1 2 --json", stdout: `{"error":"unexpected argument 2","hints":["paths go after --, as in: tm list … -- PATH","see tm list --help"]}`, stderr: "unexpected", code: 2},

		{args: "try look", stdout: "false 100 x"},
		{env: "TM_FORMAT=Tree COLUMNS=70", args: "try look", stdout: "true 70 x"},
		{env: "TM_FORMAT=tree TM_WIDTH=60 COLUMNS=70", args: "try look --format tsv", stdout: "false 60 x"},
		{env: "COLUMNS=wide NO_COLOR=1", args: "try --color look", stdout: "false 100 " + red},
		{env: "TM_COLOR=always", args: "try look", stdout: "false 100 " + red},
		{env: "TM_COLOR=always", args: "try --color never look", stdout: "false 100 x"},
		{env: "TM_COLOR=always", args: "try look --color=never", stdout: "false 100 x"},
		{env: "TM_COLOR=always", args: "try look --no-color", stdout: "false 100 x"},
		{args: "--color=pink", stderr: `--color cannot be "pink"`, code: 2},
		{env: "TM_FORMAT=xml", stderr: `TM_FORMAT cannot be "xml"`, code: 2},

		{args: "try refuse", stderr: "tm: no \\x1b[2J\ntm: hint: wait\n", code: 3},
		{args: "try refuse --format json", stdout: `{"error":"no \u001b[2J","hints":["wait"]}`, stderr: "tm: no", code: 3},
		{args: "try late --json", stdout: "{}", stderr: "tm: no", code: 3},
		{args: "try status --json", code: 7},

		{args: "try command -C a;b show 3", stdout: "tm -C 'a;b' show 3"},
		{env: "TM_SLASH=1", args: "try command show", stdout: "/tm show"},
		{args: "try act"},
		{env: "CLAUDECODE=1 TM_SLASH=1 TM_TYPED=1", args: "try act"},
		{env: "CLAUDECODE=1 TM_TYPED=1", args: "try act", stderr: "only a person", code: 3},
		{env: "TM_SLASH=1", args: "try act", stderr: "only a person", code: 3},

		{env: "PAGER=true", args: "try page --json", stdout: "text"},
		{env: "PAGER=true", args: "try page"},
		{env: "PAGER=true TM_SLASH=1", args: "try page", stdout: "text"},
		{env: "PAGER=no-such-pager", args: "try page", stdout: "text", stderr: "not installed"},

		{args: "-", stdin: "\ufeffab:12\t10:00\ttool\r\n", stdout: `list "ab:12" [] []`},
		{args: "-", stdin: "{\n\"session\":\"ab\",\n\"n\":0}\n", stdout: `list "ab:0" [] []`},
		{args: "-", stdin: "", stderr: "no step on stdin", code: 1},
		{args: "-", stdin: "ab:1\nab:2\n", stderr: "more than one", code: 2},
		{args: "-", stdin: `{"session":"ab","n":1}{"session":"ab","n":2}`, stderr: "more than one", code: 2},
		{args: "-", stdin: `{"n":1}`, stderr: "does not hold a step", code: 2},
		{args: "-", stdin: "hello", stderr: "does not hold a step", code: 2},
	} {
		var stdout strings.Builder
		cmd := program(t, c.env, c.args)
		cmd.Stdin, cmd.Stdout = strings.NewReader(c.stdin), &stdout
		stderr, code := run(t, cmd)
		if strings.TrimSuffix(stdout.String(), "\n") != c.stdout || code != c.code ||
			!strings.Contains(stderr, c.stderr) || c.stderr == "" && stderr != "" {
			t.Errorf("%s %q: stdout %q, stderr %q, status %d\nwant %q, %q, %d",
				c.env, c.args, stdout.String(), stderr, code, c.stdout, c.stderr, c.code)
		}
	}
}

func TestHelp(t *testing.T) {
	for args, parts := range map[string][]string{
		"--help": {"Usage: tm list ", "Examples:\n  tm list 3  # step 3\n", "--exclude", "--json", "See also: tm try"},
		"try -h": {"Usage: tm try WHAT"},
	} {
		out, err := program(t, "", args).Output()
		for _, part := range parts {
			if err != nil || strings.Count(string(out), part) != 1 {
				t.Errorf("%s: %v; want %q once in:\n%s", args, err, part, out)
			}
		}
	}
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	r.Close()
	cmd := program(t, "", "try flood")
	cmd.Stdout = w
	if stderr, code := run(t, cmd); stderr != "" || code != 0 {
		t.Errorf("stderr %q, status %d", stderr, code)
	}
}

func TestLostOutputIsAFailure(t *testing.T) {
	readOnly, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer readOnly.Close()
	cmd := program(t, "", "try look")
	cmd.Stdout = readOnly
	if stderr, code := run(t, cmd); !strings.Contains(stderr, "incomplete") || code != 1 {
		t.Errorf("stderr %q, status %d", stderr, code)
	}
}
