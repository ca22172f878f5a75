package prove

import (
	"slices"
	"strings"
	"testing"

	"timemachine/internal/engine/snapshot"
)

func TestAFaultIsFoundBehindARenameOfWhatTheTestCalls(t *testing.T) {
	w := newWorld(t, "a.js", "define old\nfine\n", "a.test.js", "use old\n")
	w.edit("a.js", "define old\nBUG\n")
	w.edit("a.js", "define new\nBUG\n", "a.test.js", "use new\n")
	if proof := w.want(1, Case{Carry: []string{"a.test.js"}, NewTest: true}, program); len(proof.With) > 0 {
		t.Errorf("got %+v", proof)
	}
}

func TestATestThatNeverPassedHasItsStepNamed(t *testing.T) {
	w := newWorld(t, "a.test.js", "1\n")
	w.edit("a.js", "code\n")
	w.edit("a.test.js", "1\nROW\n")
	w.edit("a.test.js", "0\n1\nROW\n")
	proof, unproven := w.prove(Case{Carry: []string{"a.test.js"}}, nil, func(text string) Verdict {
		return map[bool]Verdict{true: Fail, false: Skip}[strings.Contains(text, "ROW")]
	})
	if proof != nil || !slices.Equal(unproven.Range, []int{2}) {
		t.Errorf("got %+v, %+v", proof, unproven)
	}
}

func TestCodeInTheFileOfItsTestsIsNoChangeToThem(t *testing.T) {
	w := newWorld(t, "lib.rs", "fine\n1\n2\nold test\n")
	w.edit("lib.rs", "BUG\n1\n2\nold test\n")
	w.edit("lib.rs", "BUG\n1\nfeature\nnew test\n")
	carry := func(state *snapshot.Snapshot) (*snapshot.Snapshot, error) {
		return w.with(state, "lib.rs", strings.NewReplacer("old test", "new test", "hello\n", "").Replace(w.text(state))), nil
	}
	proof := w.want(1, Case{Carry: []string{"lib.rs"}, CarryTo: carry}, func(text string) Verdict {
		if strings.Contains(text, "new test") && !strings.Contains(text, "feature") {
			return Skip
		}
		return byWords(text)
	})
	if proof.InCheck {
		t.Errorf("got %+v", proof)
	}
}
