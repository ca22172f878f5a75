package testscripts

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"timemachine/internal/setup/manual"
	"timemachine/internal/testkit/testkit"
)

// oddFile and oddBranch would each make a file named "ran" if a shell expanded them.
const (
	oddFile   = "odd $(touch ran) `touch ran` 'q\" !x*:=.txt"
	oddBranch = "try$(>ran);&'\"`>ran`"
)

// recordedProject has the session "old-1", with one checkpoint, and the later "s1":
// 1 a command that reads, 2 a checkpoint, 3 an Edit in turn 1, 4 a test run that fails.
func recordedProject(t *testing.T) *testkit.Scratch {
	s := testkit.New(t)
	put := func(name, text string) {
		path := filepath.Join(s.Project, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	send := func(name, fields string) {
		cwd, _ := json.Marshal(s.Project)
		cmd := s.Command("tm-record")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s1","prompt_id":"p1","cwd":%s,"hook_event_name":%q,%s}`, cwd, name, fields))
		stdoutOf(t, cmd)
	}
	put("a.txt", "one\n")
	put("src/"+oddFile, "")
	stdoutOf(t, s.Command("tm", "snap", "--session", "old-1", "-m", "long ago"))
	stdoutOf(t, s.Command("tm", "run", "--session", "s1", "--", "cat", "a.txt"))
	stdoutOf(t, s.Command("tm", "snap", "-m", "\x1b[2J$(touch ran) %F{red}"))
	send("UserPromptSubmit", `"prompt":"edit it"`)
	edit := `"tool_name":"Edit","tool_use_id":"e","tool_input":{"file_path":"a.txt"}`
	send("PreToolUse", edit)
	put("a.txt", "two\n")
	send("PostToolUse", edit)
	test := `"tool_name":"Bash","tool_use_id":"t","tool_input":{"command":"go test"}`
	send("PreToolUse", test)
	send("PostToolUseFailure", test+`,"error":"Exit code 1\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tm\t0.1s"`)
	return s
}

// offered is what fish is given for a line, which is each word with its note.
func offered(t *testing.T, s *testkit.Scratch, line string) (words, notes string) {
	t.Helper()
	var all []string
	_, notes, _ = strings.Cut(stdoutOf(t, s.Command("tm", "completion", "fish", "--line="+line)), "\n")
	for row := range strings.Lines(notes) {
		word, _, _ := strings.Cut(row, "\t")
		all = append(all, word)
	}
	return strings.Join(all, " "), notes
}

func TestWhatIsOffered(t *testing.T) {
	t.Parallel()
	s := recordedProject(t)
	for line, want := range map[string]string{
		"tm re":                          "report rerun revert restore recover",
		"tm -C . --json un":              "undo uninstall",
		"NO_COLOR=1 tm und":              "undo",
		"tm help ver":                    "verify version",
		"tm nope ":                       "",
		"tm --fa":                        "--failed",
		"tm restore --n":                 "--no-clean",
		"tm log --format ":               "auto tree plain",
		"tm log --color=a":               "--color=auto --color=always",
		"tm log -n ":                     "",
		"tm log --tool ":                 "Bash Edit",
		"tm log --tool=Bash,e":           "--tool=Bash,edit",
		"tm log --branch ":               "main",
		"tm log --session ":              "s1 old-1",
		"tm show ":                       "4 3 2 1 0",
		"tm why ":                        "4",
		"tm revert ":                     "4 3 2 1 0 t1",
		"tm diff 1 ":                     "now 4 3 2 1 0 t1",
		"tm restore --exclude a.txt 3":   "3 3^",
		"tm restore t1":                  "t1 t1^",
		"tm show ol":                     "old-1:",
		"tm diff old:":                   "old:1 old:0",
		"tm --session old show ":         "1 0",
		"tm show --session=old ":         "1 0",
		"tm show --session nope ":        "",
		"tm -C ~ show ":                  "",
		"tm -C\"$HOME/../project\" why ": "4",
		"tm compare ":                    "main session:",
		"tm compare main session:old/":   "session:old/main",
		"tm chronos r":                   "rollback",
		"tm chronos rollback l":          "latest",
		"tm chronos checkpoint ":         "",
		"tm restore 3 -- ":               "a.txt src/",
		"tm ls 3 -- a":                   "a.txt",
		"tm export 3 ":                   "src/",
		"tm cat 3 src/":                  "src/" + oddFile,
		"tm report > a":                  "a.txt",
		"tm run ":                        "--",
		"tm completion ":                 "bash zsh fish",
	} {
		if got, _ := offered(t, s, line); got != want {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
	want := "4\tBash (tests fail) go test\n3\tEdit a.txt\n2\tcheckpoint \\x1b[2J$(touch ran) %F{red}\n1\tBash cat a.txt\n0\tbaseline\n"
	if _, got := offered(t, s, "tm show "); got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestCompletingWithNoStoreWritesNothing(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	for _, line := range []string{"tm diff ", "tm diff a:", "tm --session ", "tm log --tool ", "tm compare ", "tm compare session:a/", "tm chronos diff ", "tm log -- "} {
		if got, _ := offered(t, s, line); got != "" {
			t.Errorf("%q offers %q", line, got)
		}
	}
	for _, folder := range []string{s.Home, s.Project} {
		if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
			t.Errorf("%s holds %v: %v", folder, entries, err)
		}
	}
}

// TestTab presses Tab in each real shell, and reads back the words that the line has become.
func TestTab(t *testing.T) {
	t.Parallel()
	const bashWords = "words() { printf '[%s]' \"$@\" >>~/words; echo >>~/words; }\n"
	for name, shell := range map[string]struct{ startFile, start, args string }{
		"bash": {".bashrc", bashWords + ". ~/share/bash-completion/completions/tm", "--rcfile ~/.bashrc"},
		"zsh":  {".zshrc", bashWords + "bindkey -e; fpath=(~/share/zsh/site-functions $fpath); autoload compinit; compinit -uD", "-d"},
		"fish": {".config/fish/config.fish", "function words; printf '[%s]' $argv >>~/words; echo >>~/words; end\n" +
			"set -p fish_complete_path ~/share/fish/vendor_completions.d", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, tmuxPath := needProgram(t, name), needProgram(t, "tmux")
			s := recordedProject(t)
			stdoutOf(t, s.Command("tm", "branch", "4", oddBranch, "--yes", "--session", "s1"))
			files, err := manual.Files(s.Bin)
			if err != nil {
				t.Fatal(err)
			}
			files[shell.startFile] = []byte(shell.start + "\n: >~/words\n")
			files[".local/share/fish/generated_completions/none"] = nil // or fish starts a job to make them
			for name, content := range files {
				file := filepath.Join(s.Home, name)
				if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(file, content, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			tmux := func(args ...string) string {
				// A socket's path must be short, so it is given from the folder.
				cmd := exec.Command(tmuxPath, append([]string{"-S", "tmux", "-f", "/dev/null"}, args...)...)
				cmd.Dir, cmd.Env = s.Work, append(s.Env(), "SHELL=/bin/sh")
				return stdoutOf(t, cmd)
			}
			tmux("new-session", "-d", "-x", "200", "-c", s.Home, "exec "+path+" "+shell.args)
			defer tmux("kill-server")
			await := func(lines int) []string {
				for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
					if text, err := os.ReadFile(filepath.Join(s.Home, "words")); err == nil && strings.Count(string(text), "\n") >= lines {
						return strings.Split(string(text), "\n")
					}
				}
				t.Fatalf("the shell is stuck:\n%s", tmux("capture-pane", "-p"))
				return nil
			}
			await(0)

			for i, c := range [][2]string{
				{"tm resto\tx", "[restore][x]"},
				{"tm log --format=tr\tx", "[log][--format=tree][x]"},
				{"tm -C ~/../project why \tx", "[-C][" + s.Home + "/../project][why][4][x]"},
				{"tm -C ../project show ol\t1\tx", "[-C][../project][show][old-1:1][x]"},
				{"tm -C ../project compare session:o\tx", "[-C][../project][compare][session:old-1][x]"},
				{"tm -C ../project log --tool=Bash,E\tx", "[-C][../project][log][--tool=Bash,Edit][x]"},
				{"tm -C ../project branch --switch t\t", "[-C][../project][branch][--switch][" + oddBranch + "]"},
				{"tm -C ../project branch --switch 't\t", "[-C][../project][branch][--switch][" + oddBranch + "]"},
				{"tm -C ../project branch --switch \"t\t", "[-C][../project][branch][--switch][" + oddBranch + "]"},
				{"tm -C ../project log -- sr\t\t", "[-C][../project][log][--][src/" + oddFile + "]"},
				{"tm -C ../project log -- src/odd\\ \t", "[-C][../project][log][--][src/" + oddFile + "]"},
				{"tm -C ~/../proj\tx", "[-C][" + s.Home + "/../project/x]"},
				{"tm run -- tm-reco\tx", "[run][--][tm-record][x]"},
			} {
				tmux("send-keys", "-l", c[0]+"\x01words \r")
				if got := await(i + 1)[i]; got != "[tm]"+c[1] {
					t.Errorf("%q became %s, want [tm]%s", c[0], got, c[1])
				}
			}

			// A list shows recorded text as it is, where the shell shows notes at all.
			tmux("send-keys", "-l", "tm -C ../project show \t")
			for deadline := time.Now().Add(time.Minute); name != "bash"; time.Sleep(10 * time.Millisecond) {
				screen := tmux("capture-pane", "-p")
				if strings.Contains(screen, `\x1b[2J$(touch ran) %F{red}`) {
					break
				} else if time.Now().After(deadline) {
					t.Fatalf("no list of steps:\n%s", screen)
				}
			}
			if _, err := os.Stat(filepath.Join(s.Home, "ran")); err == nil {
				t.Error("the shell ran recorded text")
			}
		})
	}
}
