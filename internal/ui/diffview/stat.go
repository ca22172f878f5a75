package diffview

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/patch"
	"timemachine/internal/git/object"
	"timemachine/internal/ui/term"
)

const (
	maxBarWidth  = 30
	minNameWidth = 16
	binaryMark   = "binary"
)

// Stat writes a table with a row per file and a line of totals, fitted to
// columns. With columns 0, names are never cut.
func Stat(w io.Writer, paint term.Palette, columns int, stats []patch.Stat) error {
	nameWidth, countWidth, most := 0, 0, 0
	for _, s := range stats {
		nameWidth = max(nameWidth, term.Width(name(s)))
		countWidth = max(countWidth, len(count(s)))
		most = max(most, s.Added+s.Removed)
	}
	barWidth := min(most, maxBarWidth)
	if columns > 0 {
		room := columns - len("M  |  ") - countWidth
		barWidth = min(barWidth, max(room-nameWidth, room/4, 2))
		nameWidth = min(nameWidth, max(room-barWidth, minNameWidth))
	}
	scale := func(lines int) int {
		if most <= barWidth || lines == 0 {
			return lines
		}
		return max(lines*(barWidth-1)/most, 1)
	}

	added, removed := 0, 0
	for _, s := range stats {
		added, removed = added+s.Added, removed+s.Removed
		shown := term.FitPath(name(s), nameWidth)
		shown += strings.Repeat(" ", max(nameWidth-term.Width(shown), 0))
		row := fmt.Sprintf("%s %s | %*s", s.Letter(), shown, countWidth, count(s))
		if s.Added+s.Removed > 0 {
			row += " " + paint.Green(strings.Repeat("+", scale(s.Added))) + paint.Red(strings.Repeat("-", scale(s.Removed)))
		}
		if note := modeNote(s); note != "" {
			row += " " + paint.Dim(note)
		}
		if _, err := fmt.Fprintln(w, row); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(w, "%s changed, %s(+), %s(-)\n",
		words.Count(len(stats), "file"), words.Count(added, "insertion"), words.Count(removed, "deletion"))
	return err
}

func name(s patch.Stat) string {
	if s.From != "" {
		return words.Escape(s.From + " => " + s.Path)
	}
	return words.Escape(s.Path)
}

func count(s patch.Stat) string {
	if s.Binary {
		return binaryMark
	}
	return strconv.Itoa(s.Added + s.Removed)
}

// modeNote names a change that no count of lines shows.
func modeNote(s patch.Stat) string {
	switch note := patch.PermissionNote(s.Change); {
	case note != "":
		return note
	case s.Old.Mode == s.New.Mode, s.Old.IsZero(), s.New.IsZero():
		return ""
	case s.New.Mode == object.Symlink:
		return "now a symlink"
	case s.Old.Mode == object.Symlink:
		return "no longer a symlink"
	case s.New.Mode == object.Executable:
		return "now executable"
	default:
		return "no longer executable"
	}
}
