package trailer

import (
	"fmt"
	"strings"
	"testing"
)

func TestMentions(t *testing.T) {
	for message, want := range map[string]string{
		"Subject\n\nS: a\nN: 3-5,8\n":                                   "a[{3 5} {8 8}]",
		"Squashed:\n\n    S: a\n    N: 4\n\n\tS: b\n\tN: 1\nS: a\nN: 2": "a[{4 4} {2 2}] b[{1 1}]",
		"Title (#4)\r\n\r\n* one\r\n\r\n> S: a\r\n> N: 1, 2 - 3\r\n---": "a[{1 1} {2 3}]",
		"\ufefftime-machine-session:a\nTIME-MACHINE-STEPS : 1":          "a[{1 1}]",
		"N: 1\nS: a\nS: ../b\nN: 2\nS:\nc":                              "a[]",
		"S: a\nN: x,5-3,-1,99999999999999999999,1-2000000000":           "a[{1 2000000000}]",
		"Explain S: a": "",
	} {
		var got []string
		for _, m := range Read(strings.NewReplacer("S:", "Time-Machine-Session:", "N:", "Time-Machine-Steps:").Replace(message)) {
			got = append(got, fmt.Sprintf("%s%v", m.Session, m.Steps))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q names %q, want %q", message, got, want)
		}
	}
}
