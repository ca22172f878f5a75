package symptom

import (
	"strings"
	"testing"

	"timemachine/internal/cause/prove"
)

func TestJudges(t *testing.T) {
	const undefined = "# shop\n./a.go:3:9: undefined: rate\n"
	build, piped := Status(Run{1, undefined}, ""), Status(Run{0, undefined}, "")
	sum := Output(Run{0, "sum\n110 (3ms)\n"}, Run{0, "sum\n120 (4ms)\n"})
	lost := Output(Run{0, "a\nb\n"}, Run{0, "a\n"})
	const unused, both = "b.go:1:1: x is unused\n", "b.go:2:1: x is unused\n" + undefined + "Found 2 errors.\n"
	two, redBefore := Status(Run{1, both}, ""), Status(Run{1, both}, unused)
	for i, c := range []struct {
		judge Judge
		run   Run
		want  prove.Verdict
	}{
		{build, Run{0, ""}, prove.Pass},
		{build, Run{1, "# shop\n./a.go:1:1: other\n./a.go:14:2: undefined: rate\n"}, prove.Fail},
		{build, Run{1, "# shop\n./a.go:3:9: undefined: rate2\n"}, prove.Skip},
		{two, Run{1, undefined + "Found 1 error.\n"}, prove.Pass},
		{two, Run{1, unused}, prove.Fail},
		{two, Run{1, undefined + "c.go:1:1: syntax error\n"}, prove.Skip},
		{two, Run{1, "Found 1 error.\n"}, prove.Skip},
		{redBefore, Run{1, unused}, prove.Pass},
		{redBefore, Run{1, undefined}, prove.Fail},
		{piped, Run{0, undefined}, prove.Fail},
		{piped, Run{0, "./a.go:3:9: syntax error\n"}, prove.Skip},
		{piped, Run{0, ""}, prove.Pass},
		{Status(Run{1, ""}, ""), Run{1, ""}, prove.Fail},
		{Status(Run{1, ""}, ""), Run{2, "no such file"}, prove.Skip},
		{sum, Run{0, "all\n110 (9ms)"}, prove.Pass},
		{sum, Run{0, "sum\n120 (1ms)\n"}, prove.Fail},
		{sum, Run{0, "sum\n115\n"}, prove.Skip},
		{lost, Run{0, "TypeError: x\n"}, prove.Skip},
		{lost, Run{1, "a\n"}, prove.Skip},
		{Expect("110", &Run{0, "120"}), Run{0, "is 110"}, prove.Pass},
		{Expect("110", &Run{0, "120"}), Run{0, "115"}, prove.Fail},
		{Expect("110", nil), Run{1, "crash"}, prove.Skip},
	} {
		if got := c.judge(c.run); got.Verdict != c.want {
			t.Errorf("case %d: %+v %s, want %s", i, c.run, got, c.want)
		}
	}
	long := strings.Repeat("same\n", 400)
	if Output(Run{0, long + "1"}, Run{0, long + "2"}) != nil {
		t.Error("judged by what a record may have cut")
	}
}
