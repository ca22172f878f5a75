package shell

import (
	"math/rand"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

var reading = []string{
	"ls", "grep -rn 'a > b' . | head -5", "cd src && ls -la *.go; pwd", "cat a 2>&1", "ls 2>/dev/null || true", "ls &>/dev/null", "wc -l < a",
	"/bin/ls", `\ls`, "LC_ALL=C sort a | uniq -c", "rg --pretty foo src/*.go", `find . -name '*.go' -not -path "./x/*"`, `find . \( -name a \) -print0 | xargs -0 grep x`,
	"git status --short", "git -C sub --no-pager log --oneline -5", "git diff HEAD~1 -- a", "git branch -a", "sed -n '1,20p' a", "sed -n -e '/wait/,$p' a",
	"sed 's/word/new/g' a", `cat "$HOME/a" $(ls)`, "diff <(ls a) <(ls b)", "ls # > a", "(ls; { pwd; })", "if grep -q a b; then echo yes; fi", "cat <<EOF\nx\nEOF",
}

var writingOrUnsure = []string{
	"", "# nothing", "ls '", "rm a", "./ls", "ls; make", "ls\nmake", "ls > a", "ls >> a", "ls 2>a", "ls >&a", "ls &>a", "ls >| a", "cat <> a", "ls > $OUT", "ls | tee a",
	"ls $(rm a)", "ls `rm a`", `echo "$(rm a)"`, "cat <(rm a)", "cat <<EOF\n$(rm a)\nEOF", "cat < $(rm a)", "echo ${a:-$(rm a)}", "echo ${a/b/$(rm a)}", "echo $((a))",
	"$CMD a", "l* a", "PATH=. ls", "A=1", "LANG=$(rm a) ls", "ls() { rm a; }; ls", "tail -f a &", "ls #\rx\r", "sudo ls", "bash -c ls", "awk 1 a",
	"find . -delete", "find . -del''ete", `find . -\delete`, "find . -{delete,print}", `find . $'\x2ddelete'`, "find . $ARGS", `find . "$ARG"`, "find *", `find ."$@"`,
	`find . -exec rm {} \;`, "find . -fprint a", "ls | xargs rm", "ls | xargs sed -n p", "rg --pre=x a", "sort -o a b", "sort -ro a b", "sort --out=a b", "uniq a b", "uniq - b",
	"tree -o a", "printf -v PATH .", "git", "git checkout a", "git diff --output=a", "git log --output a", "git -c core.pager=x log", "git grep -Ox a", "git branch -D a", "git stash",
	"sed -i s/a/b/ a", "sed -ni p a", "sed -n p a -i", "sed --in-place p a", "sed -n 'w b' a", "sed -n '/a/w b' a", "sed 's/a/b/w c' a", "sed 's/a/b/e' a", "sed -f script a",
	"sed -n -e p -e 'w b' a", "sed 's/[/]/p/w b/' a", `sed -n "1$X" a`,
	"ls " + strings.Repeat("a", maxLine), strings.Repeat("( ", 5000) + "ls" + strings.Repeat(" )", 5000), strings.Repeat("if ", 20_000),
}

func TestOnlyReads(t *testing.T) {
	for want, lines := range map[bool][]string{true: reading, false: writingOrUnsure} {
		for _, line := range lines {
			if OnlyReads(line) != want {
				t.Errorf("OnlyReads(%.80q) = %v", line, !want)
			}
		}
	}
}

func TestJoin(t *testing.T) {
	for want, argv := range map[string][]string{
		"go test ./... -run=A café": {"go", "test", "./...", "-run=A", "café"},
		`echo 'a b' '' "it's" '*'`:  {"echo", "a b", "", "it's", "*"},
		"'A=1' A=1":                 {"A=1", "A=1"},
		"'time' time":               {"time", "time"},
		`echo $'\033[0m\n\377'`:     {"echo", "\x1b[0m\n\xff"},
	} {
		if got := Join(argv); got != want {
			t.Errorf("Join(%q) = %s, want %s", argv, got, want)
		}
	}
}

func TestBashReadsBackJoin(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	random := rand.New(rand.NewSource(1))
	pieces := append(strings.Split("a1 \t\n\r'\"\\$`!*?[]{},~#=%^&|;<>()é\u202e\x1b\x01\x7f", ""), "\xff")
	words := make([]string, 2000)
	for i := range words {
		for range random.Intn(6) {
			words[i] += pieces[random.Intn(len(pieces))]
		}
	}
	cmd := exec.CommandContext(t.Context(), bash, "-c", Join(append([]string{"printf", `%s\0`}, words...)))
	cmd.Dir, cmd.Env = t.TempDir(), []string{}
	out, err := cmd.Output()
	got := strings.Split(string(out), "\x00")
	if err != nil || len(got) != len(words)+1 {
		t.Fatalf("bash read %d words: %v", len(got)-1, err)
	}
	for i, word := range words {
		if got[i] != word {
			t.Errorf("bash read %q as %q", word, got[i])
		}
	}
}

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		" \t":                                nil,
		"diff 3^ -- [id].ts $x # (a) ; ~ *":  {"diff", "3^", "--", "[id].ts", "$x", "#", "(a)", ";", "~", "*"},
		`snap -m "it's \"done\"" '' a\ b`:    {"snap", "-m", `it's "done"`, "", "a b"},
		`'a\b' "a\b" a"b c"'d' \' trailing\`: {`a\b`, `a\b`, "ab cd", "'", `trailing\`},
		"a \\\n b\r\n":                       {"a", "b"},
	} {
		if got, err := Split(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q, %v; want %q", line, got, err, want)
		}
	}
	const want = `the ' at character 6 is never closed; close it, or type \' for the character itself`
	if _, err := Split("é -m 'x"); err == nil || err.Error() != want {
		t.Errorf("an unclosed quote gives %v", err)
	}
}

func FuzzLine(f *testing.F) {
	for _, line := range reading {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if OnlyReads(line) && OnlyReads("rm a\n"+line) {
			t.Fatalf("%q hides the command before it", line)
		}
		words, err := Split(line)
		if joined := Join(words); err == nil && !strings.Contains(joined, "$'") {
			if again, err := Split(joined); err != nil || !slices.Equal(again, words) {
				t.Fatalf("%q was joined as %s and split as %q, %v", words, joined, again, err)
			}
		}
	})
}

func BenchmarkOnlyReads(b *testing.B) {
	for b.Loop() {
		OnlyReads("cd src && grep -rn 'func main' . 2>/dev/null | head -20")
	}
}
