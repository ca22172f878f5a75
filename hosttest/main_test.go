//go:build host

package hosttest

import (
	"log"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	if err := Run(m); err != nil {
		log.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, strings.TrimSpace(text))
		}
	}
}

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, strings.TrimSpace(text))
		}
	}
}
