package timeline

import "testing"

func TestShortIDCutsOnlyWhatNoPersonChose(t *testing.T) {
	for id, want := range map[string]string{
		"0baee22c-dffc-4c44-b744-ffa95a3af817": "0baee22c",
		"a1a50922b7b83beee":                    "a1a50922",
		"deadbeef-cafe":                        "deadbeef-cafe",
		"the-long-name-of-a-session":           "the-long-name-of-a-session",
	} {
		if got := ShortID(id); got != want {
			t.Errorf("ShortID(%q) = %q, want %q", id, got, want)
		}
	}
}
