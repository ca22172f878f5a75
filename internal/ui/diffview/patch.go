// Package diffview shows changes to a person: in colour, with every control
// character in a name or a line made visible.
package diffview

import (
	"bytes"
	"io"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/ui/term"
)

// Patch writes the changes as a patch to be read, not applied: it is escaped,
// and of binary files says only that they differ.
func Patch(w io.Writer, paint term.Palette, db *object.DB, changes []snapshot.Change) error {
	return patch.Write(&painter{w: w, paint: paint}, db, changes, patch.Options{})
}

// Text is Patch for one that is already written. Its last line need not be whole.
func Text(w io.Writer, paint term.Palette, text string) error {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := io.WriteString(&painter{w: w, paint: paint}, text)
	return err
}

// painter escapes and colours a patch, each line when it is whole.
type painter struct {
	w       io.Writer
	paint   term.Palette
	pending []byte
	inHunk  bool // where "--- x" is a removed line and no header
}

func (p *painter) Write(data []byte) (int, error) {
	done := 0
	for part := range bytes.Lines(data) {
		p.pending = append(p.pending, part...)
		if line, whole := bytes.CutSuffix(p.pending, []byte("\n")); whole {
			if _, err := io.WriteString(p.w, p.render(string(line))+"\n"); err != nil {
				return done, err
			}
			p.pending = p.pending[:0]
		}
		done += len(part)
	}
	return done, nil
}

func (p *painter) render(line string) string {
	if p.inHunk && strings.HasPrefix(line, " ") {
		// A carriage return is worth seeing only on a line that changed.
		return words.EscapeText(strings.TrimSuffix(line, "\r"))
	}
	line = words.EscapeText(line)
	switch {
	case strings.HasPrefix(line, "@@"):
		p.inHunk = true
		return p.paint.Cyan(line)
	case p.inHunk && strings.HasPrefix(line, "+"):
		return p.paint.Green(line)
	case p.inHunk && strings.HasPrefix(line, "-"):
		return p.paint.Red(line)
	case p.inHunk && strings.HasPrefix(line, `\`):
		return p.paint.Dim(line)
	default:
		p.inHunk = false
		return p.paint.Bold(line)
	}
}
