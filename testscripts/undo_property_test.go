package testscripts

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/testkit/short"
	"timemachine/internal/testkit/testkit"
)

// day plays an agent, a person, a formatter and a teammate. Each edit rewrites a line that
// nobody else has touched, so the right files after an undo are known line by line.
type day struct {
	*replay
	random *rand.Rand
	free   []int
	calls  int
	// others has the lines that must outlive an undo, and turn those that must not.
	others, turn map[int]bool
}

const dayFiles, dayLines = 2, 24

func lineFile(line int) string { return fmt.Sprint("f", line%dayFiles) }

// edit returns a shell line that changes one line, in the layout that the formatter dislikes.
func (d *day) edit(owner map[int]bool) (file, command string) {
	line := d.free[0]
	d.free, owner[line] = d.free[1:], true
	return lineFile(line), fmt.Sprintf(`sed 's/^v%[1]d = old$/v%[1]d=new/' %[2]s >../next$$ && mv ../next$$ %[2]s`, line, lineFile(line))
}

func (d *day) send(name string, fields map[string]any) {
	fields["hook_event_name"], fields["session_id"], fields["cwd"] = name, "s", d.Project
	data, _ := json.Marshal(fields)
	cmd := d.Command("tm-record")
	cmd.Stdin = bytes.NewReader(data)
	d.check(cmd.Run())
}

func (d *day) call(tool string, input map[string]string, command, format string) {
	d.Logf("%s: %s (format %q)", tool, command, format)
	d.calls++
	call := map[string]any{"tool_name": tool, "tool_use_id": fmt.Sprint(d.calls), "tool_input": input}
	d.send("PreToolUse", call)
	d.shell(d.Project, command)
	d.send("PostToolUse", call)
	d.format(format)
	d.send("PostToolBatch", map[string]any{})
}

func (d *day) format(file string) {
	if file != "" {
		d.shell(d.Project, `sed 's/=new/ = new/' $0 >../next$$ && mv ../next$$ $0`, file)
	}
}

func (d *day) bash(command string) {
	d.call("Bash", map[string]string{"command": command}, command, "")
}

func (d *day) play() {
	d.send("UserPromptSubmit", map[string]any{"prompt": "go"})
	for i := range 4 {
		switch choice := d.random.IntN(6); {
		case i == 0, choice == 0:
			file, command := d.edit(d.turn)
			d.call("Edit", map[string]string{"file_path": file}, command, []string{"", file}[d.random.IntN(2)])
		case choice == 1:
			_, command := d.edit(d.turn)
			d.bash(command + []string{"", " && git commit -qam agent"}[d.random.IntN(2)])
		case choice == 2:
			_, command := d.edit(d.others)
			d.Log("person:", command)
			d.shell(d.Project, command)
		default:
			_, theirs := d.edit(d.others)
			d.shell(filepath.Join(d.Work, "mate"), theirs+" && git commit -qam mate")
			pull := []string{"git pull -q --rebase --autostash", "git commit -qam work --allow-empty && git pull -q --no-rebase --no-edit"}[d.random.IntN(2)]
			switch choice {
			case 3:
				d.Log("person:", pull)
				d.shell(d.Project, pull)
			case 4:
				d.bash(pull)
			default:
				_, command := d.edit(d.turn)
				d.bash([]string{command + " && " + pull, pull + " && " + command}[d.random.IntN(2)])
			}
		}
	}
	d.send("Stop", map[string]any{})
	d.format([]string{"", "f0", "f1"}[d.random.IntN(3)])
}

// changed reads which lines are new.
func (d *day) changed() map[int]bool {
	lines := map[int]bool{}
	for i := range dayFiles {
		data, err := os.ReadFile(filepath.Join(d.Project, lineFile(i)))
		d.check(err)
		for text := range strings.Lines(strings.ReplaceAll(string(data), " ", "")) {
			var line int
			if _, err := fmt.Sscanf(text, "v%d=new", &line); err == nil {
				lines[line] = true
			}
		}
	}
	return lines
}

func TestUndoTakesOutExactlyTheAgentsEdits(t *testing.T) {
	for seed := range uint64(short.Cases(*seeds)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 14))
			d := &day{replay: &replay{T: t, Scratch: testkit.New(t)}, random: random, free: random.Perm(dayLines), others: map[int]bool{}}
			d.shell(d.Project, `for i in $(seq 0 $0); do printf 'v%s = old\n#%s\n' $i $i >>f$((i % $1)); done`, fmt.Sprint(dayLines-1), fmt.Sprint(dayFiles))
			d.shell(d.Project, `git init -q -b main && git add . && git commit -qm first && git clone -q . ../mate &&
				git remote add origin ../mate && git fetch -q && git branch -q -u origin/main`)
			turns := []map[int]bool{{}, {}}
			for _, d.turn = range turns {
				d.play()
			}
			for i := len(turns) - 1; i >= 0; i-- {
				want := d.changed()
				out, err := d.Command("tm", "undo", "--yes").CombinedOutput()
				if err != nil {
					// No two edits touch, so there is nothing to refuse.
					t.Fatalf("undo of turn %d: %v\n%s", i+1, err, out)
				}
				for line := range turns[i] {
					delete(want, line)
				}
				if got := d.changed(); fmt.Sprint(got) != fmt.Sprint(want) || i == 0 && fmt.Sprint(got) != fmt.Sprint(d.others) {
					t.Fatalf("after undoing turn %d the new lines are %v, want %v\n%s", i+1, got, want, out)
				}
			}
		})
	}
}

var seeds = flag.Int("seeds", 6, "how many days the property tests of undo and commits play")
