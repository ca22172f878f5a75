package nodecode

import (
	"fmt"
	"strings"
	"testing"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

func TestOnlyAPlainCallIsUnderstood(t *testing.T) {
	for code, want := range map[string]string{
		";; note\n(SH \"echo \\\"a\\\" ;)\") ; end": `shell echo "a" ;) []`,
		`(sh ($ "x") :directory "sub")`:             "shell named []sub",
		`(edit "a.txt" ($ "x") "b")`:                "edit  [a.txt]",
		`(write-file ($ "x") "")`:                   "edit  [named]",
		`(write-file "a" (sh "rm b"))`:              "other  []",
		`(sh "a") (sh "b")`:                         "other  []",
		`(sh ($ "missing"))`:                        "other  []",
		`(sh "a" :input "b")`:                       "other  []",
		`(sh "a\`:                                   "other  []",
		`(sh :`:                                     "other  []",
		`(`:                                         "other  []",
	} {
		c, dir := describe("eval", adapter.Encode(map[string]any{"form": code, "strings": map[string]string{"x": "named"}}))
		if got := fmt.Sprintf("%s %s %v%s", c.Action, c.Command, c.Paths, dir); got != want {
			t.Errorf("%s is %q, want %q", code, got, want)
		}
	}
}

func TestExitStatusIsReadOrLeftUnknown(t *testing.T) {
	for result, want := range map[string]string{
		"=> fine\n":                          "ok 0",
		"=> no\n[exit 3]":                    "error 3",
		"=> \"a \\\"b\\\"\n[exit 3]\"":       "error 3",
		"=> \"quoted\"\n[exit 2]\n[2 s]":     "error 2",
		"=> the log says [exit 3]\nand more": "ok 0",
		"=> " + strings.Repeat("x", 32_000):  "ok unknown",
		"another layout":                     "ok unknown",
		`{"status":"running","eval_id":4}`:   "background unknown",
		"ERROR in form 1 of 1: no folder":    "error unknown",
	} {
		o, exit := (&payload{Tool: "eval", Text: result}).outcome(timeline.Shell), "unknown"
		if o.Exit != nil {
			exit = fmt.Sprint(*o.Exit)
		}
		if got := string(o.Status) + " " + exit; got != want {
			t.Errorf("%.40q is %s, want %s", result, got, want)
		}
	}
}
