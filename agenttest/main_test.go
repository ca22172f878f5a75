//go:build host

package agenttest

import (
	"log"
	"strings"
	"testing"

	"timemachine/hosttest"
)

func TestMain(m *testing.M) {
	if err := hosttest.RunOffline(m, Fetch); err != nil {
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
