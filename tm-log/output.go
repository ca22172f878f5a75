package main

import (
	"cmp"
	"strings"
	"time"

	"timemachine/internal/base/words"
	"timemachine/internal/ui/cli"
)

// printFields writes one tab-separated line. No field is empty, since the
// shell's read and awk would run two tabs together.
func printFields(env *cli.Env, fields ...string) {
	for i, field := range fields {
		fields[i] = cmp.Or(words.Escape(field), "-")
	}
	env.Printf("%s\n", strings.Join(fields, "\t"))
}

func printLines(env *cli.Env, lines []string) {
	for _, line := range lines {
		env.Printf("%s\n", line)
	}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
