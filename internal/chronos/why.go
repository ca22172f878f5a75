package chronos

import (
	"context"
	"fmt"
	"strings"

	"timemachine/internal/history"
	"timemachine/internal/object"
	"timemachine/internal/secret"
	"timemachine/internal/snapshot"
	"timemachine/internal/why"
)

// Why is the ranking of tm why for a step, or for the last failing run, with secrets masked.
func Why(ctx context.Context, h *history.History, step string) (*why.Report, error) {
	answer, err := why.Explain(ctx, h, why.Question{Run: step})
	if err != nil {
		return nil, err
	}
	report := answer.Report()
	for i := range report.Suspects {
		s, files := &report.Suspects[i], snapshot.Change{Old: answer.Suspects[i].Old, New: answer.Suspects[i].New}
		if s.Hunk, err = maskExcerpt(h.Store.DB, files, s.Hunk); err != nil {
			return nil, err
		}
		for j, evidence := range s.Evidence {
			s.Evidence[j] = secret.Mask(evidence)
		}
	}
	return &report, nil
}

// maskExcerpt masks a suspect's hunk, in which long lines are cut and a line
// such as "+… 3 more" stands for several, and keeps it as short.
func maskExcerpt(db *object.DB, c snapshot.Change, excerpt string) (string, error) {
	const maxLine = 400
	var whole, out strings.Builder
	for line := range strings.Lines(excerpt) {
		whole.WriteString(strings.Repeat(line, max(1, elided(line))))
	}
	masked, err := maskHunks(db, c, whole.String())
	if err != nil {
		return "", err
	}
	rest := strings.Split(masked, "\n")
	for line := range strings.Lines(excerpt) {
		n := elided(line)
		if n == 0 {
			n, line = 1, strings.TrimSuffix(rest[0], "\r")
			if len(line) > maxLine {
				line = strings.ToValidUTF8(line[:maxLine], "") + "…"
			}
			line += "\n"
		}
		out.WriteString(line)
		rest = rest[n:]
	}
	return out.String(), nil
}

// elided is how many lines of the file this one stands for, or 0 for an ordinary line.
func elided(line string) (n int) {
	// A file's own line could claim any number.
	const most = 1 << 20
	if _, err := fmt.Sscanf(line[1:], "… %d more\n", &n); err != nil || n < 0 || n > most || line[1:] != fmt.Sprintf("… %d more\n", n) {
		return 0
	}
	return n
}
