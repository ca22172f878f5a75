package testrun

import (
	"os"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/shell"
)

// clockTick is how far a file's time can lag behind the clock.
const clockTick = 20 * time.Millisecond

// withLogs puts the output that runs sent to files ahead of the line's own, and
// marks those runs as unfiltered. A file counts only if it holds that run and nothing else.
func withLogs(run Run, started []invocation, lines []string) []string {
	detached := strings.Contains(strings.NewReplacer("&&", "", ">&", "", "&>", "", "|&", "").Replace(run.Command), "&")
	if run.Began.IsZero() || run.Background || detached || repeats(run.Command) || strings.Contains(run.Command, ">>") || len(started) > maxLogs {
		return lines
	}
	var logged []string
	for i := range started {
		in := &started[i]
		name := join(in.began, in.Stdout)
		rewrites := func(c shell.Command) bool { return c.Stdout == in.Stdout || edits(c) }
		if in.Stdout == "" || slices.ContainsFunc(in.after, rewrites) {
			continue
		}
		if info, err := os.Stat(name); err != nil || info.ModTime().Before(run.Began.Add(-clockTick)) {
			continue
		}
		if text, ok := readFile(name); ok {
			logged, in.Stdout, in.after = append(logged, splitLines(text)...), "", nil
		}
	}
	// The line may have printed a part of the file, which must not count twice.
	known := make(map[string]bool, len(logged))
	for _, line := range logged {
		known[strings.TrimSpace(line)] = true
	}
	return append(logged, slices.DeleteFunc(lines, func(line string) bool { return known[strings.TrimSpace(line)] })...)
}

// maxLogs bounds the files that are read for one line.
const maxLogs = 4

// repeats reports whether a line may run one of its commands several times.
func repeats(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;|&'\"", r) })
	return strings.Contains(line, "()") || slices.ContainsFunc(words, func(word string) bool { return among(word, "do xargs parallel function -exec") })
}
