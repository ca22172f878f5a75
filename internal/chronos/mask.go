package chronos

import (
	"fmt"
	"io"
	"strings"

	"timemachine/internal/object"
	"timemachine/internal/patch"
	"timemachine/internal/secret"
	"timemachine/internal/snapshot"
)

func maskedPatch(db *object.DB, c snapshot.Change) (string, error) {
	var plain strings.Builder
	if err := patch.Write(&plain, db, []snapshot.Change{c}, patch.Options{}); err != nil {
		return "", err
	}
	return maskHunks(db, c, plain.String())
}

// maskHunks takes the lines of each hunk from the masked files. Masking the
// patch itself would miss a key whose first line lies outside the hunk, and
// comparing masked files would hide that a secret has changed.
func maskHunks(db *object.DB, c snapshot.Change, plain string) (string, error) {
	if !strings.HasPrefix(plain, "@@ ") && !strings.Contains(plain, "\n@@ ") {
		return plain, nil
	}
	before, err := maskedLines(db, c.Old)
	if err != nil {
		return "", err
	}
	after, err := maskedLines(db, c.New)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	inHunk, oldLine, newLine := false, 0, 0
	for line := range strings.Lines(plain) {
		switch sign := line[0]; {
		case sign == '@':
			ranges := strings.Fields(line)
			if _, err := fmt.Sscanf(ranges[1]+" ", "-%d", &oldLine); err != nil {
				return "", err
			}
			if _, err := fmt.Sscanf(ranges[2]+" ", "+%d", &newLine); err != nil {
				return "", err
			}
			inHunk, line = true, "@@ "+ranges[1]+" "+ranges[2]+" @@\n"
		case inHunk && sign == '-':
			line = "-" + before.at(oldLine)
			oldLine++
		case inHunk && sign == '+':
			line = "+" + after.at(newLine)
			newLine++
		case inHunk && sign == ' ':
			// A line that both have can be part of a secret in one of them only.
			if masked := " " + before.at(oldLine); masked != line {
				line = masked
			} else {
				line = " " + after.at(newLine)
			}
			oldLine, newLine = oldLine+1, newLine+1
		case sign != '\\':
			inHunk = false
		}
		out.WriteString(line)
	}
	return out.String(), nil
}

type lines []string

// at counts from 1, and gives the line with its newline.
func (l lines) at(n int) string {
	if n < 1 || n > len(l) {
		return secret.Marker + "\n"
	}
	return l[n-1] + "\n"
}

func maskedLines(db *object.DB, f snapshot.File) (lines, error) {
	if f.IsZero() {
		return nil, nil
	}
	content, _, err := db.Stream(f.ID)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var text strings.Builder
	if _, err := io.Copy(&text, content); err != nil {
		return nil, err
	}
	return strings.Split(secret.Mask(text.String()), "\n"), nil
}
