//go:build bench

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"timemachine/bench/try"
	"timemachine/internal/testkit/testkit"
)

// careful is the script for git bisect run. It carries the test back as a patch, or
// else as a function at the end of its file, or else with the whole file. It exits 125 unless the test ran.
const careful = `echo >>../runs
trap 'git reset -q --hard' EXIT
if git apply -C1 ../test.patch; then :
elif grep -q "^+func $TEST(" ../test.patch; then sed -n '/^+++/d; s/^+//p' ../test.patch >>"$FILE"
else git checkout -q tested -- "$FILE"
fi
`

// alone judges only the test named $TEST.
var alone = map[string]string{
	golang: `go test -v -timeout 10s -run "^$TEST\$" . >../log 2>&1
grep -q "^--- PASS: $TEST " ../log && exit 0
grep -q "^=== RUN   $TEST\$" ../log && exit 1
exit 125
`,
	// tap gives each test a line. tape has a part of the output for each, and one that throws ends it.
	javascript: `node -e 'require("./")' >../log 2>&1 || exit 125
node "$FILE" >../log 2>&1
grep -q "^ok [0-9]* - $TEST #" ../log && exit 0
grep -q "^not ok [0-9]* - $TEST #" ../log && exit 1
awk '/^(# |1\.\.)/ { mine = $0 == "# " ENVIRON["TEST"]; ran += mine } mine && /^not ok/ { failed = 1 }
	END { exit !ran ? 125 : failed || mine }' ../log
`,
}

// history is a regression as a git repository: a commit for each hunk, and then one for the test.
type history struct {
	*testkit.Scratch
	env []string
}

func (h history) git(args ...string) string {
	cmd := in(h.Project, "git", args...)
	cmd.Env = h.env
	return string(output(cmd))
}

func (h history) commit(subject string) {
	h.git("add", "-Af")
	h.git("commit", "-qm", subject)
}

// check runs the careful script, and gives its exit status.
func (h history) check() int {
	cmd := in(h.Project, "sh", "../check.sh")
	cmd.Env = h.env
	_ = cmd.Run() // the status says it all
	return cmd.ProcessState.ExitCode()
}

func (b *bench) history(r regression, change, test diff) history {
	s := b.checkout(r.project(), "git")
	h := history{s, append(b.env(s), "TEST="+r.test.name, "FILE="+r.test.file)}
	h.commit("good")
	h.git("tag", "good")
	for i, next := range change.hunks {
		put(h.Project, next.path, change.text(next.path, change.hunks[:i+1]))
		h.commit(fmt.Sprint("hunk ", i))
	}
	h.git("tag", "bad")
	for _, next := range test.hunks {
		put(h.Project, next.path, test.text(next.path, test.hunks))
	}
	h.commit("test")
	h.git("tag", "tested")
	put(h.Work, "test.patch", []byte(h.git("diff", "bad", "tested")))
	put(h.Work, "check.sh", []byte(careful+alone[r.language]))
	return h
}

// confirm tests what the case claims, without Time Machine.
func (h history) confirm(r regression, change, fix diff) {
	expect := func(want int, state string) {
		if got := h.check(); got != want {
			try.Do(fmt.Errorf("%s: %s, the test's status is %d and not %d; see %s/log", r.project().short(), state, got, want, h.Work))
		}
	}
	h.git("checkout", "-q", "good")
	expect(0, "in "+r.good)
	h.git("checkout", "-q", "bad")
	expect(1, "in "+r.bad)

	takeOut := func(places []string) {
		kept := slices.DeleteFunc(slices.Clone(change.hunks), func(next hunk) bool { return next.in(places...) })
		for _, out := range change.at(places) {
			put(h.Project, out.path, change.text(out.path, kept))
		}
		h.commit("without the fault")
	}
	change.at(r.needs)
	if takeOut(r.fault); h.check() != 0 && r.needs != nil {
		// A new file that the fault needs can stay, and other code may load it.
		isNew := func(place string) bool { return change.older[strings.Split(place, ":")[0]] == nil }
		takeOut(slices.Concat(r.fault, slices.DeleteFunc(slices.Clone(r.needs), isNew)))
	}
	expect(0, "without the fault")

	h.git("checkout", "-q", "bad")
	for _, next := range fix.hunks {
		put(h.Project, next.path, fix.newer[next.path])
	}
	h.commit("fixed")
	put(h.Work, "check.sh", []byte(alone[r.language]))
	expect(0, "in "+r.fixed)
	put(h.Work, "check.sh", []byte(careful+alone[r.language]))
}

var firstBad = regexp.MustCompile(`(?m)^# first '?bad'? commit: \S+ hunk (\d+)$`)

// bisect is told the good and the bad commit, so it spends no runs on them.
func (h history) bisect() (found finding) {
	put(h.Work, "runs", []byte{})
	h.git("bisect", "start", "bad", "good")
	cmd := in(h.Project, "git", "bisect", "run", "sh", "../check.sh")
	cmd.Env = h.env
	out, _ := cmd.CombinedOutput() // it also fails when it ends in a range
	if m := firstBad.FindStringSubmatch(h.git("bisect", "log")); m != nil {
		found.Causes = [][]int{{try.Get(strconv.Atoi(m[1]))}}
	} else if found.Note = "only a range"; !strings.Contains(string(out), "could be any of") {
		try.Do(fmt.Errorf("git bisect run, in %s, gave no answer:\n%s", h.Project, out))
	}
	found.Runs = len(try.Get(os.ReadFile(filepath.Join(h.Work, "runs"))))
	return found
}
