package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"timemachine/internal/agent/agents"
	"timemachine/internal/agent/claude"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/ui/verbs"
)

// request is one use of /tm, as the plugin's mod describes it.
type request struct {
	name    string // the command: tm, chronos or claude.FallbackCommand
	text    string // everything after it, as typed
	columns int
	origin  string    // who submitted it, in Claude Code's words
	surface string    // where the answer is drawn; "none" under claude -p
	reply   io.Reader // the host's reply to the call that the verb asked for
}

// errNeedsHost says that an answer is a tool call for the mod, not text for a person.
var errNeedsHost = errors.New("the host must make a call")

// slash is the hidden verb behind /tm. It runs what was typed and prints the
// whole answer, errors included, on stdout.
func slash(args []string) error {
	var r request
	flags := flag.NewFlagSet("tm slash", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&r.columns, "columns", 80, "")
	flags.StringVar(&r.origin, "origin", "", "")
	flags.StringVar(&r.surface, "surface", "", "")
	flags.StringVar(&r.name, "command", "tm", "")
	replied := flags.Bool("reply", false, "")
	if err := flags.Parse(args); err != nil || flags.NArg() > 1 {
		return fail.Usage("usage: tm slash --columns N --origin KIND [--command NAME] [--surface NAME] [--reply] -- TEXT")
	}
	r.text = flags.Arg(0)
	if *replied {
		r.reply = os.Stdin
	}
	if r.surface == "" {
		r.surface = "terminal"
		if r.origin == "sdk" {
			r.surface = "none"
		}
	}

	body, err := r.answer()
	if errors.Is(err, errNeedsHost) {
		_, err := fmt.Print(body)
		return cmp.Or(err, fail.Status(verbs.NeedsHost))
	}
	body += explain(err)
	if !r.headless() {
		body = markdown(r.name, r.text, cmp.Or(body, "(no output)\n"))
	}
	if r.surface == "terminal" {
		body = entities(body)
	}
	if _, err := fmt.Print(body); err != nil {
		return err
	}
	if fail.Code(err) == verbs.NeedsHost {
		return fail.Status(fail.CodeFailed) // a command under tm run must not pass for a call
	}
	return fail.Status(fail.Code(err))
}

func (r request) headless() bool { return r.surface == "none" }

// typed reports whether a person wrote the command: at the prompt, by remote
// control, or as claude -p "/tm …". An origin not known here is not a person.
func (r request) typed() bool {
	return slices.Contains([]string{"composer", "bridge", "sdk"}, r.origin)
}

func (r request) coloured() bool {
	return r.surface == "terminal" && os.Getenv("NO_COLOR") == ""
}

// command prepares tm to run with the variables by which programs know /tm.
// Its stdin is /dev/null.
func (r request) command(self string, args ...string) *exec.Cmd {
	colour, typed := "never", "0"
	if r.coloured() {
		colour = "always"
	}
	if r.typed() {
		typed = "1"
	}
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), "TM_SLASH=1", "TM_TYPED="+typed,
		"TM_FORMAT=tree", "TM_COLOR="+colour, "TM_WIDTH="+strconv.Itoa(r.columns))
	if r.name == claude.FallbackCommand {
		cmd.Env = append(cmd.Env, "TM_SLASH_NAME=/"+r.name) // for hints, since /tm may not exist
	} else if caller := agents.Caller(); caller.Host != "" {
		cmd.Env = append(cmd.Env, "TM_SLASH_NAME="+cmp.Or(caller.Slash, verbs.Dispatcher))
	}
	cmd.WaitDelay = time.Second // for a background child that keeps the pipe open
	return cmd
}

// answer runs the typed text and returns what it printed, cut to size.
func (r request) answer() (string, error) {
	args, err := shell.Split(r.text)
	if err != nil {
		return "", fail.Usage("%w", err)
	}
	if r.name == "chronos" {
		args = slices.Insert(args, 0, r.name)
	}
	self, err := program.Self()
	if err != nil {
		return "", err
	}
	endTurn()
	line := verbs.Parse(args)
	out := &head{maxBytes: maxAnswerBytes}
	if line.Verb == "diff" || line.Verb == "chronos" && slices.Contains(line.Args, "diff") || line.Verb == "show" && (line.Has("--patch") || line.Has("-p")) {
		out.maxLines = maxDiffLines
	}
	cmd := r.command(self, args...)
	cmd.Stdout, cmd.Stderr = out, out
	var call bytes.Buffer
	if line.Verb == "rerun" {
		cmd.Stdout = &call // a call must reach the mod whole, and without the warnings
	}
	if r.reply != nil {
		cmd.Stdin, cmd.Env = r.reply, append(cmd.Env, verbs.ReplyVariable+"=1")
	}
	err = cmd.Run()
	if line.Verb == "rerun" && cmd.ProcessState.ExitCode() == verbs.NeedsHost {
		return call.String(), errNeedsHost
	}
	_, _ = call.WriteTo(out) // out never fails

	// What cat, run and at print is not ours, so a colour in it is recorded text too.
	ours := line.Verb != "cat" && line.Verb != "run" && line.Verb != "at"
	body := harmless(out.text(), ours && (r.coloured() || line.Has("--color")))
	if n := out.linesLeft(); n > 0 {
		body += "… " + words.Count(n, "more line") + " not shown."
		// Typing a command that acts a second time would not show the same thing.
		if line.Verb != "run" && line.Verb != "rerun" && line.Verb != "at" && !line.Has("--yes") {
			body += " To see it all, run this in a terminal:\n" + words.Escape(r.inShell(self, line))
		}
		body += "\n"
	}

	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return body, fail.Status(exit.ExitCode())
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return body, fmt.Errorf("%s did not finish: %w", line.Verb, err)
	}
	return body, nil
}

// endTurn has the recorder close the calls that Esc left open, so that the verb
// sees their changes as theirs. Claude Code runs /tm only between turns. Another agent's hook has seen to it.
func endTurn() {
	session := agents.Caller().Session
	recorder, err := locate("tm-record")
	if session == "" || agents.Caller().Host != "" || err != nil {
		return
	}
	cmd := exec.Command(recorder)
	cmd.Stdin = bytes.NewReader(claude.TurnCut(session))
	_ = cmd.Run() // the next event closes them otherwise
}

// inShell is the command that prints the same in any terminal, where neither
// the folder, the project nor the session is implied.
func (r request) inShell(self string, line verbs.Line) string {
	words := []string{"tm", line.Verb}
	root := agents.Caller().Root
	if root != "" && !line.Has("-C") {
		words = append(words, "-C", root)
	}
	if !line.Has("--session") && !line.Has("-C") {
		if id := r.session(self); id != "" {
			words = append(words, "--session", id)
		}
	}
	command := shell.Join(append(words, line.Args...))
	relative := line.Has("-C") || line.Verb == "cat" || slices.Contains(line.Args, "--")
	if cwd, err := os.Getwd(); err == nil && relative {
		return shell.Join([]string{"cd", cwd}) + " && " + command
	}
	return command
}

// session asks the log which session /tm reads, since after /clear it is not
// the one that the mod named.
func (r request) session(self string) string {
	first := &head{maxLines: 1, maxBytes: maxAnswerBytes}
	cmd := r.command(self, "log", "--json")
	cmd.Stdout = first
	var step struct{ Session string }
	if cmd.Run() != nil || json.Unmarshal([]byte(first.text()), &step) != nil {
		return agents.Caller().Session
	}
	return step.Session
}
