package pull

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
)

// poison sets a title, clears the screen in two ways, rubs out, turns the text round and overwrites the line.
const poison = "\x1b]0;x\a\x1b[2J\u009b2J\b\u202e\rX"

// spoil adds poison to every text under v, making those that are missing, wherever the reader still accepts it.
func spoil(v reflect.Value, accepted func() bool) {
	if !v.CanSet() {
		return
	}
	was := reflect.New(v.Type()).Elem()
	was.Set(v)
	switch v.Kind() {
	case reflect.String:
		v.SetString(v.String() + poison)
	case reflect.Struct:
		for i := range v.NumField() {
			spoil(v.Field(i), accepted)
		}
	case reflect.Pointer:
		if !v.IsNil() {
			spoil(v.Elem(), accepted)
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return
		}
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		for i := range v.Len() {
			spoil(v.Index(i), accepted)
		}
	default:
	}
	if !accepted() {
		v.Set(was)
	}
}

// spoiled follows the real steps with a spoiled copy of each, in a turn of their own.
func spoiled(t *testing.T, lines string) (out []byte) {
	count := strings.Count(lines, "\n")
	out = []byte(lines)
	for line := range strings.Lines(lines) {
		var step timeline.Step
		if err := json.Unmarshal([]byte(line), &step); err != nil {
			t.Fatal(err)
		}
		if step.N == 0 {
			continue
		}
		step.N += count - 1
		step.Parent, step.Turn = new(step.N-1), 1
		step.Input, _ = json.Marshal(map[string]string{"command": poison, "description": poison, poison: poison})
		step.CallID, step.Ignored = "call", []timeline.IgnoredChange{{Path: timeline.NewPath("x")}}
		spoil(reflect.ValueOf(&step).Elem(), func() bool {
			var sent timeline.Step
			data, _ := json.Marshal(step)
			return json.Unmarshal(data, &sent) == nil && checkForm(&sent) == nil && cleanPaths(&sent) == nil
		})
		data, _ := json.Marshal(step)
		out = append(append(out, data...), '\n')
	}
	return out
}

func TestAPulledSessionCannotDriveTheTerminal(t *testing.T) {
	author, reader := testkit.New(t), testkit.New(t)
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(author.Work, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	write("poison", poison)
	write("pytest", `#!/bin/sh
		grep -q bug a || { echo '=== 1 passed in 0.1s ==='; exit; }
		printf 'a:2: AssertionError\nFAILED a::test_x - assert bug\n=== 1 failed in 0.1s ===\n'; exit 1`)
	steps := sh(t, author, `git init -q --bare ../remote.git; export P="$(cat ../poison)" TM_SESSION=s1
		{ echo "$P" >a; echo "$P" >"b$P"; mkfifo "pipe$P"
		tm run --session s1 -- ../pytest
		tm run --session s1 -- sh -c 'echo "bug $P" >>a; mv "b$P" "c$P"; ln -s "$P" link; mkdir "d$P"'
		! tm run --session s1 -- ../pytest
		tm restore 1 --yes; echo "bug $P" >>a; tm snap -m note
		! tm run --session s1 -- ../pytest
		tm push ../remote.git --output --yes; } >/dev/null 2>&1
		cd ../remote.git; git show "$(git for-each-ref --format='%(refname)' refs/tm-sessions)":steps.jsonl`)
	text, _ := json.Marshal(poison)
	write("steps.jsonl", string(spoiled(t, steps)))
	write("turns.jsonl", fmt.Sprintf(`{"turn":1,"prompt":{"len":9,"hash":%s,"text":%[1]s},"reply":{"len":9,"text":%[1]s}}`+"\n", text))
	write("session.json", fmt.Sprintf(`{"version":1,"session":"s1","author":%s,"excluded":[%[1]s],"withheld":[%[1]s]}`, text))
	sh(t, author, `cd ../remote.git; ref=$(git for-each-ref --format='%(refname)' refs/tm-sessions)
		tree=$({ git ls-tree $ref states; for f in steps.jsonl turns.jsonl session.json; do printf '100644 blob %s\t%s\n' $(git hash-object -w ../$f) $f; done; } | git mktree)
		git update-ref $ref $(git commit-tree -m x $tree)`)

	last := 2 * (strings.Count(steps, "\n") - 1)
	lines := []string{"pull " + author.Work + "/remote.git", "sessions", "sessions --json", fmt.Sprintf("fork s1:%d ../fork", last-4), "-C ../fork log", "-C ../fork status"}
	for _, line := range []string{
		"log", "log --turns", "log --json", "log --format plain", "log --failed", "status", "diff 0 LAST", "diff 0 2", "diff 0 2 --stat", "diff t1", "ls 2",
		"blame a", "blame a --json", "blame a --format plain", "why", "why --json", "why --prove", "rerun LAST --isolated", "compare main main", "pick 2", "pick t1", "report -o ../page.html",
	} {
		lines = append(lines, strings.ReplaceAll(line, "LAST", fmt.Sprint(last))+" --session s1")
	}
	for n := last / 2; n <= last; n++ {
		lines = append(lines, fmt.Sprintf("show s1:%d --patch", n))
	}
	sh(t, reader, "cp '"+author.Project+"/a' .")
	check := func(what string, out []byte) {
		out = bytes.ReplaceAll(bytes.ReplaceAll(out, []byte("\r\n"), nil), []byte("\r\x1b[K"), nil)
		if i := bytes.IndexAny(out, "\x1b\a\b\r\u009b\u202e"); i >= 0 {
			t.Errorf("%s holds %q", what, out[max(0, i-80):min(len(out), i+40)])
		}
	}
	for _, line := range lines {
		cmd := reader.Command("tm", strings.Fields(line)...)
		cmd.Env, cmd.Stdin = append(cmd.Env, "NO_COLOR=1", "TERM=dumb", "PAGER=cat"), strings.NewReader("")
		terminal, err := pty.StartWithAttrs(cmd, &pty.Winsize{Rows: 50, Cols: 300}, nil)
		if err != nil {
			t.Fatal(err)
		}
		out, _ := io.ReadAll(terminal) // it ends in an error, when the program does
		terminal.Close()
		// These may refuse, and still quote the session.
		mayFail := slices.ContainsFunc([]string{"pick", "rerun", "--prove"}, func(word string) bool { return strings.Contains(line, word) })
		if err := cmd.Wait(); err != nil && (!mayFail || cmd.ProcessState.ExitCode() == 2) {
			t.Errorf("tm %s: %v\n%q", line, err, out)
		}
		if line == "log --session s1" && !bytes.Contains(out, []byte("[2J")) {
			t.Errorf("the poison did not arrive: %q", out)
		}
		check("the output of tm "+line, out)
	}
	page, err := os.ReadFile(filepath.Join(reader.Work, "page.html"))
	if err != nil {
		t.Fatal(err)
	}
	check("the report", page)
}
