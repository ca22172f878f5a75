package report

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"timemachine/internal/secret"
)

// secrecy is how much of a file its name alone marks as secret.
type secrecy int

const (
	ordinary secrecy = iota
	values           // settings, whose names can be shown
	everything
)

func secrecyOf(file string) secrecy {
	name := strings.ToLower(path.Base(file))
	ext := path.Ext(name)
	switch {
	case slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, ext):
		return ordinary
	case ext == ".env", strings.HasPrefix(name, ".env."), strings.HasPrefix(name, ".env-"),
		slices.Contains([]string{".envrc", ".dev.vars", ".npmrc", ".pypirc", "credentials"}, name):
		return values
	case slices.Contains([]string{".key", ".pem", ".ppk", ".p8"}, ext),
		slices.Contains([]string{".netrc", ".pgpass", ".htpasswd", ".git-credentials"}, name),
		slices.ContainsFunc([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, func(key string) bool { return strings.HasPrefix(name, key) }):
		return everything
	}
	return ordinary
}

// mask hides the secrets in text that is, or is part of, a file of this secrecy. It keeps the number of lines.
func (s secrecy) mask(text string) string {
	text = secret.Mask(text)
	var out strings.Builder
	out.Grow(len(text))
	quote := "" // that a setting's value has left open
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, " \t\r\n")
		shown := s.shown(body)
		if value := body[shown:]; quote != "" {
			if shown = everything.shown(body); strings.Contains(body, quote) {
				quote = ""
			}
		} else if s == values && strings.IndexAny(value, `"'`) == 0 && !strings.Contains(value[1:], value[:1]) {
			quote = value[:1]
		}
		if shown < len(body) {
			line = body[:shown] + secret.Marker + line[len(body):]
		}
		out.WriteString(line)
	}
	return out.String()
}

// shown says how many bytes of a line may stay.
func (s secrecy) shown(line string) int {
	// Read puts a number before each line.
	bare := strings.TrimLeft(line, " \t")
	if number := strings.IndexFunc(bare, func(r rune) bool { return !unicode.IsDigit(r) }); number > 0 {
		for _, gutter := range []string{"\t", "→"} {
			if rest, ok := strings.CutPrefix(bare[number:], gutter); ok {
				bare = strings.TrimLeft(rest, " \t")
				break
			}
		}
	}
	indent := len(line) - len(bare)
	switch {
	case isKeyLine(bare):
		return indent
	case s == ordinary, strings.HasPrefix(bare, "-----") && strings.HasSuffix(bare, "-----"):
		return len(line)
	case s == everything:
		return indent
	}
	// Text that ends at its "=" is as likely the last line of some base64.
	if name, value, ok := strings.Cut(bare, "="); ok && isSettingName(name) && (strings.Trim(value, "=") != "" || name == strings.ToUpper(name)) {
		return len(line) - len(strings.TrimLeft(value, " \t"))
	}
	if strings.HasPrefix(bare, "# ") && !strings.Contains(bare, "=") || strings.HasPrefix(bare, "[") && strings.HasSuffix(bare, "]") {
		return len(line)
	}
	return indent
}

func isSettingName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.# \t\ufeff", r)
	})
}

// isKeyLine knows a line from the middle of a PEM or OpenSSH key, as an edit or
// the tail of a file has it, with no heading in sight.
func isKeyLine(line string) bool {
	const pemWidth, openSSHWidth = 64, 70
	if len(line) != pemWidth && len(line) != openSSHWidth {
		return false
	}
	isOther := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '/'
	}
	return !strings.ContainsFunc(line, isOther) &&
		strings.ContainsFunc(line, unicode.IsUpper) && strings.ContainsFunc(line, unicode.IsLower) && strings.ContainsFunc(line, unicode.IsDigit)
}

// secrets remembers what was masked in files. The same text can stand in an
// input, a result or another file with nothing around it to give it away.
type secrets struct {
	known    map[string]bool
	replacer *strings.Replacer
}

// maskFile returns the masked lines of a whole file.
func (s *secrets) maskFile(text string, level secrecy) []string {
	masked := level.mask(text)
	lines := slices.Collect(strings.Lines(masked))
	if masked == text {
		return lines
	}
	raw := slices.Collect(strings.Lines(text))
	if len(raw) != len(lines) {
		// With no way to tell which line became which, none is shown.
		return slices.Repeat([]string{secret.Marker + "\n"}, len(raw))
	}
	for i, line := range lines {
		if line != raw[i] {
			s.learn(raw[i], line)
		}
	}
	return lines
}

// learn notes the parts of a line that markers replaced.
func (s *secrets) learn(raw, masked string) {
	kept := strings.Split(masked, secret.Marker)
	rest := strings.TrimSuffix(strings.TrimPrefix(raw, kept[0]), kept[len(kept)-1])
	for _, between := range kept[1:max(1, len(kept)-1)] {
		var hidden string
		hidden, rest, _ = strings.Cut(rest, between)
		s.note(hidden)
	}
	s.note(rest)
}

// note passes over what could be an ordinary word or number: to hide
// "production" everywhere would spoil the page and tell what the value is.
func (s *secrets) note(hidden string) {
	const shortest, longest, most = 8, 1000, 5000
	hidden = strings.Trim(hidden, `"' `)
	if len(hidden) < shortest || len(hidden) > longest || len(s.known) >= most || s.known[hidden] ||
		!strings.ContainsFunc(hidden, unicode.IsDigit) || !strings.ContainsFunc(hidden, unicode.IsLetter) {
		return
	}
	if s.known == nil {
		s.known = map[string]bool{}
	}
	s.known[strings.Clone(hidden)], s.replacer = true, nil
}

// scrub hides the known secrets in text.
func (s *secrets) scrub(text string) string {
	if len(s.known) == 0 {
		return text
	}
	if s.replacer == nil {
		var pairs []string
		// The longest goes first, since one secret may begin another.
		for _, hidden := range slices.SortedFunc(maps.Keys(s.known), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			pairs = append(pairs, hidden, secret.Marker)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	return s.replacer.Replace(text)
}
