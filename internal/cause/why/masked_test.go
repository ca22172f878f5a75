package why

import (
	"strings"
	"testing"

	"timemachine/internal/session/mask"
)

func TestEvidenceQuotesNoSecret(t *testing.T) {
	p := mask.Pair{Old: &mask.Version{}, New: new(mask.Known).NewVersion(".env", mask.Values, []byte(`A=a"b`))}
	for _, words := range []string{`the change adds "a"b", which is in the failure`, `Value and the failing test share "a"b…"`} {
		if got := maskEvidence(p, words); !strings.Contains(got, `"[masked]"`) || strings.Contains(got, `a"b`) {
			t.Errorf("%s became %s", words, got)
		}
	}
}
