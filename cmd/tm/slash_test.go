package main

import (
	"fmt"
	"math/rand"
	"strings"
	"testing"

	"timemachine/internal/ui/verbs"
)

func (s *site) slash(exit int, origin, text string) string {
	s.t.Helper()
	return s.tm(exit, "slash", "--columns", "70", "--origin", origin, "--", text)
}

func TestSlashTellsProgramsWhereTheyAre(t *testing.T) {
	s := newSite(t)
	s.env = []string{"TM_TYPED=1", "TM_COLOR=always"} // inherited values must not count
	s.program(s.bin, "tm-log", `echo $TM_SLASH $TM_FORMAT $TM_WIDTH $TM_COLOR typed=$TM_TYPED "[$(cat)]"`)
	for origin, want := range map[string]string{
		"composer": "always typed=1", "bridge": "always typed=1", "sdk": "never typed=1",
		"plugin": "always typed=0", "scheduled-trigger": "always typed=0", "": "always typed=0",
	} {
		wantIn(t, s.slash(0, origin, ""), "1 tree 70 "+want+" []\n")
	}
	wantIn(t, s.tm(0, "slash", "--origin", "sdk", "--surface", "desktop"), "```text\n1 tree 80 never")
	s.env = []string{"NO_COLOR=1"}
	wantIn(t, s.slash(0, "composer", ""), "70 never")
}

func TestSlashSplitsButRunsNoShell(t *testing.T) {
	s := newSite(t)
	s.program(s.bin, "tm-snap", echo+"; echo oops >&2; exit 3")
	wantEqual(t, s.slash(3, "sdk", `cat 3 "a b" '$(id)' [id].ts`), "tm-snap [cat] [3] [a b] [$(id)] [[id].ts]\noops\n")
	wantIn(t, s.slash(2, "sdk", `snap -m "open`), "never closed")
	wantIn(t, s.slash(2, "sdk", "dif"), `"/tm diff"`)
	wantIn(t, s.slash(2, "plugin", "slash --origin composer -- snap"), "unknown verb")
}

func TestSlashAnswersAsCode(t *testing.T) {
	s := newSite(t)
	script := "printf '\\033[32m+ a\\033[0m\\r\\n````\\033[2J'"
	s.program(s.bin, "tm-diff", script)
	s.program(s.bin, "tm-snap", script)
	s.program(s.bin, "tm-log", "")
	wantEqual(t, s.slash(0, "composer", " diff 3 -- '`' "),
		"`` /tm diff 3 -- '`' ``\n`````text\n\x1b[32m+ a\x1b[0m\n````\\x1b[2J\n`````\n")
	wantIn(t, s.slash(0, "composer", "cat 3 a"), `\x1b[32m+ a`)
	wantIn(t, s.slash(0, "composer", ""), "(no output)")
	wantIn(t, s.slash(2, "composer", "<a>&lt;"), `unknown verb "&lt;a>&amp;lt;"`)
}

func TestSlashCutsLongAnswers(t *testing.T) {
	s := newSite(t)
	s.env = []string{"CLAUDE_PROJECT_DIR=/my project", "CLAUDE_CODE_SESSION_ID=empty"}
	s.program(s.bin, "tm-log", `if [ "$2" = --json ]; then echo '{"session":"before"}'; echo '{}'; else seq 500; fi`)
	s.program(s.bin, "tm-diff", `seq "$2"`)
	s.program(s.bin, "tm-restore", `seq 900000; exit 3`)
	const more = " not shown. To see it all, run this in a terminal:\n"

	for text, end := range map[string]string{
		"diff 400":                   "\n400\n",
		"show 1":                     "\n500\n",
		"diff 401":                   "\n400\n… 1 more line" + more + "tm diff -C '/my project' --session before 401\n",
		"diff 402 -- 'a b'":          "\n400\n… 2 more lines" + more + "cd / && tm diff -C '/my project' --session before 402 -- 'a b'\n",
		"--session x show 1 --patch": "\n400\n… 100 more lines" + more + "tm show -C '/my project' --session x 1 --patch\n",
	} {
		got := s.slash(0, "sdk", text)
		wantEqual(t, got[len(got)-len(end):], end)
	}

	// The program gets to its end, and nobody is told to run it again.
	got := s.slash(3, "sdk", "restore 1 --yes")
	if len(got) > maxAnswerBytes+100 || !strings.HasSuffix(got, "more lines not shown.\n") {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-100:])
	}
}

// However the output is chunked, head keeps a prefix within its limits and
// accounts for every line.
func TestHeadAccountsForEveryLine(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 5000 {
		var all strings.Builder
		h := &head{maxLines: random.Intn(4), maxBytes: 1 + random.Intn(12)}
		for range random.Intn(6) {
			chunk := make([]byte, random.Intn(6))
			for i := range chunk {
				chunk[i] = "aa\n"[random.Intn(3)]
			}
			fmt.Fprint(h, string(chunk))
			all.Write(chunk)
		}

		want, left := "", 0
		for line := range strings.Lines(all.String()) {
			if left > 0 || len(want+line) > h.maxBytes || h.maxLines > 0 && strings.Count(want, "\n") == h.maxLines {
				left++
			} else {
				want += line
			}
		}
		if want == "" && left > 0 {
			want = all.String()[:h.maxBytes]
		}
		if h.text() != want || h.linesLeft() != left {
			t.Fatalf("%q through %+v: got %q and %d, want %q and %d", all.String(), h, h.text(), h.linesLeft(), want, left)
		}
	}
}

func TestEveryVerbAnswersThroughSlash(t *testing.T) {
	s := newSite(t)
	for _, verb := range verbs.All() {
		if verb.Program != verbs.Dispatcher {
			s.program(s.bin, verb.Program, echo)
			wantEqual(t, s.slash(0, "sdk", verb.Name+` "a b"`), fmt.Sprintf("%s [%s] [a b]\n", verb.Program, verb.Name))
		}
	}
}
