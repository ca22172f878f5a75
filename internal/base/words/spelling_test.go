package words

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	known := strings.Fields("log ls diff restore revert rerun sessions status retentionDays")
	for word, want := range map[string]string{
		"log": "log", "LOG": "log", "lgo": "log", "dif": "diff", "restroe": "restore", "stauts": "status", "session": "sessions",
		"retention": "retentionDays", "retensiondays": "retentionDays", "rev": "revert",
		"": "", "x": "", "re": "", "commit": "", strings.Repeat("log", 100_000): "",
	} {
		if got := Nearest(word, known); got != want {
			t.Errorf("Nearest(%.20q) = %q, want %q", word, got, want)
		}
	}
}
