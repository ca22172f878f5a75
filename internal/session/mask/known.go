package mask

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"timemachine/internal/base/secret"
)

// Known remembers what was masked. The same text can stand in an input, a
// result or another file with nothing around it to give it away.
type Known struct {
	// standIns has what to show in place of each secret.
	standIns map[string]string
	replacer *strings.Replacer
	// lines has, for each file, its raw lines that hold a secret, and their masked forms.
	lines map[string]map[string]string
}

// Limits on what is remembered, which bound the time that Scrub and Quotation take.
const (
	maxRemembered = 5000 // secrets in all, and lines of one file
	maxSecret     = 1000 // bytes
)

// Learn masks text that is, or is part of, a file, and remembers its secrets. It returns the masked lines.
func (k *Known) Learn(file string, s Secrecy, text string) []string {
	masked := s.Mask(text)
	lines := slices.Collect(strings.Lines(masked))
	if masked == text {
		return lines
	}
	raw := slices.Collect(strings.Lines(text))
	if len(raw) != len(lines) {
		// With no way to tell which line became which, none is shown.
		return slices.Repeat([]string{secret.Marker + "\n"}, len(raw))
	}
	if k.lines == nil {
		k.lines, k.standIns = map[string]map[string]string{}, map[string]string{}
	}
	if k.lines[file] == nil {
		k.lines[file] = map[string]string{}
	}
	for i, line := range lines {
		if line == raw[i] {
			continue
		}
		// Copies let go of the whole file.
		was, is := strings.Clone(strings.TrimSpace(raw[i])), strings.Clone(strings.TrimSpace(line))
		if len(k.lines[file]) < maxRemembered {
			k.lines[file][was] = is
		}
		k.learnValues(was, is)
		// With its name, even a setting that looks like a word is known in a copy of the file.
		if name, ok := strings.CutSuffix(is, "="+secret.Marker); ok && s == Values && len(was)-len(name) > shortestSetting {
			k.remember(was, is)
		}
	}
	return lines
}

// Shorter text is too likely to occur by chance.
const (
	shortestValue   = 8
	shortestSetting = 6
)

// learnValues notes the parts of a line that markers replaced.
func (k *Known) learnValues(raw, masked string) {
	kept := strings.Split(masked, secret.Marker)
	rest := strings.TrimSuffix(strings.TrimPrefix(raw, kept[0]), kept[len(kept)-1])
	for _, between := range kept[1:max(1, len(kept)-1)] {
		var hidden string
		hidden, rest, _ = strings.Cut(rest, between)
		k.learnValue(hidden)
	}
	k.learnValue(rest)
}

// learnValue passes over what could be an ordinary word or number: to hide
// "production" everywhere would spoil the text and tell what the value is.
func (k *Known) learnValue(hidden string) {
	hidden, _, _ = strings.Cut(hidden, " #") // a setting's comment
	hidden = strings.Trim(hidden, `"' `)
	if len(hidden) >= shortestValue && strings.ContainsFunc(hidden, unicode.IsDigit) && strings.ContainsFunc(hidden, unicode.IsLetter) {
		k.remember(hidden, secret.Marker)
	}
}

func (k *Known) remember(hidden, standIn string) {
	if len(hidden) <= maxSecret && len(k.standIns) < maxRemembered && k.standIns[hidden] == "" {
		k.standIns[hidden], k.replacer = standIn, nil
	}
}

// Scrub hides the known secrets in any text.
func (k *Known) Scrub(text string) string {
	if len(k.standIns) == 0 {
		return text
	}
	if k.replacer == nil {
		var pairs []string
		// The longest goes first, since one secret may begin another.
		for _, hidden := range slices.SortedFunc(maps.Keys(k.standIns), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			pairs = append(pairs, hidden, k.standIns[hidden])
		}
		k.replacer = strings.NewReplacer(pairs...)
	}
	return k.replacer.Replace(text)
}

// Quotation hides each line of text that holds a piece of one of the file's
// secrets. An edit quotes as little as it can, so often the value with no name.
func (k *Known) Quotation(file, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		piece := strings.TrimSpace(line)
		for raw, masked := range k.lines[file] {
			if strings.Contains(raw, piece) && !strings.Contains(masked, piece) {
				line = strings.Replace(line, piece, secret.Marker, 1)
				break
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
