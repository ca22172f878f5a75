package mask

import (
	"fmt"
	"strings"

	"timemachine/internal/base/secret"
)

// Pair is a file before and after.
type Pair struct{ Old, New *Version }

// Unchanged masks a line that both versions have, at these indexes. It can be part of a secret in one of them only.
func (p Pair) Unchanged(oldAt, newAt int) string {
	if masked := p.Old.Masked[oldAt]; masked != string(p.Old.Raw[oldAt]) {
		return masked
	}
	return p.New.Masked[newAt]
}

// Patch masks a unified diff of the pair, or a suspect's hunk, in which a long line
// ends in "…" and a line such as "+… 3 more" stands for several.
func (p Pair) Patch(plain string) string {
	var out strings.Builder
	inHunk, oldAt, newAt := false, 0, 0
	for line := range strings.Lines(plain) {
		sign, text := line[:1], strings.TrimSuffix(line[1:], "\n")
		inOld, inNew := 0 <= oldAt && oldAt < len(p.Old.Raw), 0 <= newAt && newAt < len(p.New.Raw)
		var lines int
		switch {
		case sign == "@":
			inHunk, oldAt, newAt = true, firstIndex(line, " -"), firstIndex(line, " +")
		case !inHunk || sign == `\`:
		case sign == "-" && inOld:
			text, lines = standIn(text, p.Old.Raw[oldAt], p.Old.Masked[oldAt])
			oldAt += lines
		case sign == "+" && inNew:
			text, lines = standIn(text, p.New.Raw[newAt], p.New.Masked[newAt])
			newAt += lines
		case sign == " " && inOld && inNew:
			text, _ = standIn(text, p.New.Raw[newAt], p.Unchanged(oldAt, newAt))
			oldAt, newAt = oldAt+1, newAt+1
		case strings.Contains("-+ ", sign):
			text = secret.Marker // neither version has the line
		default:
			inHunk = false
		}
		out.WriteString(sign + text + "\n")
	}
	return out.String()
}

// firstIndex reads where one side of a hunk begins. It is -1 if the heading does not say.
func firstIndex(heading, side string) (line int) {
	_, rest, _ := strings.Cut(heading, side)
	_, _ = fmt.Sscanf(rest, "%d", &line) // a line that is not found is hidden
	return line - 1
}

// standIn gives what to show for a hunk's text, which was made from raw, and how many lines it stands for.
func standIn(text string, raw []byte, masked string) (shown string, lines int) {
	whole, masked := strings.TrimSuffix(string(raw), "\n"), strings.TrimSuffix(masked, "\n")
	if text == whole {
		return masked, 1
	}
	if !strings.HasPrefix(whole, text) {
		if _, err := fmt.Sscanf(text, "… %d more", &lines); err == nil && text == fmt.Sprintf("… %d more", lines) {
			return text, lines
		}
	}
	masked = strings.TrimRight(masked, "\r")
	if kept, isCut := strings.CutSuffix(text, "…"); isCut && !strings.HasPrefix(whole, text) && len(masked) > len(kept) {
		masked = strings.ToValidUTF8(masked[:len(kept)], "") + "…"
	}
	return masked, 1
}

// Shows reports whether text is in the file, and masking hides it nowhere.
func (p Pair) Shows(text string) (found bool) {
	for _, v := range []*Version{p.Old, p.New} {
		for i, masked := range v.Masked {
			n := strings.Count(masked, text)
			if found = found || n > 0; masked != string(v.Raw[i]) && n < strings.Count(string(v.Raw[i]), text) {
				return false
			}
		}
	}
	return found
}
