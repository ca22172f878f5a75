// Package testscripts runs the scripts in testdata against the built programs.
// To run one: go test ./testscripts -run TestScripts/NAME
//
// A script starts in $PROJECT ($WORK/project) with HOME=$WORK/home and a cleared
// environment. Its archive's files land in the project, except that work/NAME
// lands in $WORK/NAME: keep expected output there. $STORE is the project's store.
// A script that runs go should set GOCACHE=$WARM_GOCACHE.
// Events go to session $SESSION (s1) and carry the prompt id $PROMPT (p1).
//
// The condition [folding] holds on a disk that ignores letter case, as under make apfs-test.
//
// Besides those of testscript, these commands exist. In their names and values,
// \n, \r, \t, \\ and \xNN are escapes.
//
// The agent:
//
//	hook start|end|stop|substop [ARG...]
//	hook prompt TEXT [ARG...]            a typed prompt; it also sets a new $PROMPT, unless -prompt is given
//	hook pre|post|fail|denied TOOL ID [ARG...]   an ID keeps its input from event to event
//	hook batch [TOOL ID] [ARG...]        -out is what the model reads
//	hook raw FILE                        send the file as it is
//	call TOOL [ARG...] [-- COMMAND...]   pre, the action, post or fail, batch. With no
//	                                     COMMAND, Write, Edit, Read and Bash do their own work
//	bash LINE [ARG...]                   call Bash command=LINE; it may fail
//
//	ARG: key=text and key:=JSON set tool_input (a relative file_path is made absolute);
//	.key=text and .key:=JSON set the event's own fields; text may be @FILE;
//	-session=ID -agent=ID -prompt=ID -id=ID (for call) -out=TEXT (the result, or the error).
//	Every event must exit 0 with nothing on stderr. Its cwd is the script's.
//
// Running:
//
//	exits N COMMAND...     run a program and require that exit status
//	nonroot                under root, run the tm programs as uid 65534 from here on, handing $WORK over each time
//	idle                   wait until no tm program of this script is running, the watcher aside
//	lock FILE, unlock FILE hold a file's flock, as a slow snapshot holds $STORE/lock
//	store DIR              point $STORE at the store of another project
//	fsck                   git fsck --strict passes on $STORE/shadow.git and reports nothing
//
// Checking:
//
//	json [-n N | -line N] CHECK...   check stdout: its last JSON value, that of step N, or the Nth from 1
//	step [ID:]N CHECK...             check a step as $STORE holds it
//	steps [ID]                       print a line for each step: 2 tool Edit ok M:a.txt [approximate]
//
//	CHECK: path=text, path!=text, path~regexp, path (present), !path (absent), path>VAR (save it).
//	A path is like files.0.path; files.# is a length.
//
//	[!] mode OCTAL PATH...           permissions, with setuid, setgid and sticky
//	mtime set PATH...                make the modification time a fixed one, long ago
//	[!] mtime old PATH...            it is still that time
//	fingerprint NAME [PATH]          remember every name, byte, mode, inode and mtime under PATH (the current folder)
//	[!] unmoved NAME [PATH]          none of that has changed
//	[!] same NAME [PATH]             names, bytes, modes and link targets are the same; .git is left out
//
// Files:
//
//	write PATH [TEXT]                exact bytes, with no newline added; makes the folders above
//	[!] holds PATH TEXT              the file has exactly those bytes
//	fill PATH SIZE                   bytes that do not compress; SIZE may end in K or M
//	many DIR N                       N small files, in folders of 100
//	special fifo|socket PATH
package testscripts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"timemachine/internal/testkit/testkit"
)

func TestMain(m *testing.M) {
	if program := os.Getenv(nonrootVariable); program != "" {
		os.Exit(runAsNobody(program))
	}
	os.Exit(testkit.Main(m))
}

func TestEveryProgramBuilds(t *testing.T) {
	for program, errors := range testkit.Broken(t) {
		t.Errorf("%s: %s", program, errors)
	}
}

func TestScripts(t *testing.T) {
	for program, errors := range testkit.Broken(t) {
		t.Logf("%s is missing: %s", program, errors)
	}
	bin := testkit.Dir(t)
	testscript.Run(t, testscript.Params{
		Dir:                "testdata",
		RequireUniqueNames: true,
		Setup:              func(env *testscript.Env) error { return setup(env, bin) },
		WorkdirRoot:        foldingRoot(t),
		Condition:          condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"hook": positive(1, hook), "call": positive(1, call), "bash": positive(1, bash),
			"exits": positive(2, exits), "nonroot": positive(0, nonroot), "idle": positive(0, idle),
			"store": positive(1, pointStore), "fsck": positive(0, fsck), "lock": positive(1, lock), "unlock": positive(1, unlock),
			"json": positive(1, checkStdout), "step": positive(2, checkStep), "steps": positive(0, listSteps),
			"mode": mode, "mtime": mtime, "holds": holds,
			"fingerprint": positive(1, fingerprint), "unmoved": compareWith(true), "same": compareWith(false),
			"write": positive(1, write), "fill": positive(2, fill), "many": positive(2, many), "special": positive(2, special),
		},
	})
}

// foldingVariable names a folder for the scripts, on a disk that ignores letter case and Unicode form.
const foldingVariable = "FOLDING_DISK"

// foldingRoot is new each time, since testscript keeps the work folders there and would use them again.
func foldingRoot(t *testing.T) string {
	if os.Getenv(foldingVariable) == "" {
		return ""
	}
	dir, err := os.MkdirTemp(os.Getenv(foldingVariable), "")
	if err == nil {
		err = os.Chmod(dir, 0o755) // some scripts become another user
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func condition(name string) (bool, error) {
	switch name {
	case "folding":
		return os.Getenv(foldingVariable) != "" || runtime.GOOS == "darwin", nil
	case "mounts": // a script may mount a file system, under unshare -Urm
		return exec.Command("unshare", "-Urm", "mount", "-t", "tmpfs", "none", os.TempDir()).Run() == nil, nil
	}
	return false, fmt.Errorf("unknown condition %q", name)
}

// world is what one script's commands remember.
type world struct {
	*testkit.Scratch
	inputs  map[string]map[string]any // by call id
	prints  map[string]map[string]mark
	locks   map[string]*os.File
	calls   int
	prompts int
}

type worldKey struct{}

func worldOf(ts *testscript.TestScript) *world { return ts.Value(worldKey{}).(*world) }

func setup(env *testscript.Env, bin string) error {
	if err := placeArchive(env.WorkDir); err != nil {
		return err
	}
	scratch, err := testkit.In(bin, env.WorkDir)
	if err != nil {
		return err
	}
	env.Defer(scratch.Close)
	env.Values[worldKey{}] = &world{
		Scratch: scratch, inputs: map[string]map[string]any{}, prints: map[string]map[string]mark{}, locks: map[string]*os.File{},
	}
	env.Cd = scratch.Project
	env.Vars = append(env.Vars, scratch.Env()...)
	env.Vars = append(env.Vars, "PROJECT="+scratch.Project, "STORE="+scratch.Store(scratch.Project), "BIN="+bin, "SESSION=s1", "PROMPT=p1")
	env.Setenv("WARM_GOCACHE", goCache())
	return nil
}

// goCache is the build cache that made the programs. With an empty one, go test first compiles the standard library.
var goCache = sync.OnceValue(func() string {
	out, _ := exec.Command("go", "env", "GOCACHE").Output() // without it, go uses the script's home
	return strings.TrimSpace(string(out))
})

// placeArchive moves the files that testscript unpacked in work to their places.
func placeArchive(work string) error {
	unpacked := work + ".archive"
	if err := os.Rename(work, unpacked); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(unpacked, ".tmp")); err != nil {
		return err
	}
	outside := filepath.Join(unpacked, "work")
	if err := os.MkdirAll(outside, 0o755); err != nil {
		return err
	}
	if err := os.Rename(outside, work); err != nil {
		return err
	}
	return os.Rename(unpacked, filepath.Join(work, "project"))
}

// positive makes a command that needs some arguments and cannot be negated.
func positive(least int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if neg {
			ts.Fatalf("this command cannot be negated")
		}
		need(ts, args, least)
		run(ts, args)
	}
}

func need(ts *testscript.TestScript, args []string, least int) {
	if len(args) < least {
		ts.Fatalf("too few arguments in %q; see script_test.go", strings.Join(args, " "))
	}
}
