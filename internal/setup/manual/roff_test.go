package manual

import "testing"

func TestTextIsNeverRoff(t *testing.T) {
	for text, want := range map[string]string{
		".so x\n.br":   "\\&.so x\n\\&.br",
		`'a' \fB "b"`:  `\(aqa\(aq \efB \(dqb\(dq`,
		"--yes 3^ ~/…": `\-\-yes 3\(ha \(ti/\[u2026]`,
	} {
		if got := escape(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}
