package when

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	now := time.Date(2026, 3, 1, 15, 30, 0, 0, time.FixedZone("", 2*3600))
	for text, want := range map[string]string{
		"@12:00":                      "2026-03-01T10:00:00Z",
		"9:05:07":                     "2026-03-01T07:05:07Z",
		"12:00 UTC":                   "2026-03-01T12:00:00Z",
		"@Yesterday  12:00":           "2026-02-28T10:00:00Z",
		"yesterday noon":              "2026-02-28T10:00:00Z",
		"yesterday 3pm":               "2026-02-28T13:00:00Z",
		"yesterday":                   "2026-02-27T22:00:00Z",
		"@2h":                         "2026-03-01T11:30:00Z",
		"1h30m":                       "2026-03-01T12:00:00Z",
		"1.5h":                        "2026-03-01T12:00:00Z",
		"3 days ago":                  "2026-02-26T13:30:00Z",
		"@2026-01-05 10:00:30":        "2026-01-05T08:00:30Z",
		"2026-01-05 10:00:30 -0500":   "2026-01-05T15:00:30Z",
		"2026-01-05T10:00":            "2026-01-05T08:00:00Z",
		"2026-01-05T10:00:30.25Z":     "2026-01-05T10:00:30.25Z",
		"@2026-01-05t10:00:30+05:30":  "2026-01-05T04:30:30Z",
		"":                            "",
		"@":                           "",
		"12":                          "",
		"25:00":                       "",
		"2026-02-30":                  "",
		"2026-01-05T":                 "",
		"5ms":                         "",
		"-2h":                         "",
		"99999999999999999999h":       "",
		"yesterday 12:00 and a piece": "",
	} {
		got, err := Parse(text, now)
		if (err != nil) != (want == "") || err == nil && got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("Parse(%q) = %v, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]string{"yesterday": "02-28 23:59:59", "2026-01-05": "01-05 23:59:59", "12:00": "03-01 12:00:00"} {
		if got, err := ParseEnd(text, now); err != nil || got.Format("01-02 15:04:05") != want {
			t.Errorf("ParseEnd(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
}
