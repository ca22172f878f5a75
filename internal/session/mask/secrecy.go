// Package mask hides the secrets of a project's files wherever their lines are
// shown: in a diff, in a suspect's hunk and evidence, and in a call that quotes them.
//
// To the rules of package secret, which knows only the text, it adds what a
// file's name and its other lines tell. The recorder has time for neither.
package mask

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"timemachine/internal/base/secret"
)

// Secrecy is how much of a file its name alone marks as secret.
type Secrecy int

// The kinds of file, the least secret first.
const (
	Ordinary   Secrecy = iota
	Values             // settings, whose names can be shown
	Everything         // keys and lists of passwords
)

// SecrecyOf judges a file by its name.
func SecrecyOf(file string) Secrecy {
	name := strings.ToLower(path.Base(file))
	ext := path.Ext(name)
	switch {
	case slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, ext):
		return Ordinary
	case ext == ".env", strings.HasPrefix(name, ".env."), strings.HasPrefix(name, ".env-"), strings.HasPrefix(name, ".env_"),
		slices.Contains([]string{".envrc", ".dev.vars", ".npmrc", ".pypirc", "credentials"}, name):
		return Values
	case slices.Contains([]string{".key", ".pem", ".ppk", ".p8"}, ext),
		slices.Contains([]string{".netrc", ".pgpass", ".htpasswd", ".git-credentials"}, name),
		slices.ContainsFunc([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, func(key string) bool { return strings.HasPrefix(name, key) }):
		return Everything
	}
	return Ordinary
}

// Mask hides the secrets in text that is, or is part of, a file of this secrecy. It keeps the number of lines.
func (s Secrecy) Mask(text string) string {
	text = secret.Mask(text)
	var out strings.Builder
	out.Grow(len(text))
	quote := "" // that a setting's value has left open
	for line := range strings.Lines(text) {
		text = text[len(line):]
		body := strings.TrimRight(line, " \t\r\n")
		shown := s.shown(body)
		if value := body[shown:]; quote != "" {
			if shown = Everything.shown(body); strings.Contains(body, quote) {
				quote = ""
			}
		} else if s == Values && strings.IndexAny(value, `"'`) == 0 && !strings.Contains(value[1:], value[:1]) {
			quote = value[:1]
		} else if endsKey(text) && isBase64(strings.TrimRight(body, "=")) {
			shown = 0
		}
		if shown < len(body) {
			line = body[:shown] + secret.Marker + line[len(body):]
		}
		out.WriteString(line)
	}
	return out.String()
}

// shown says how many bytes of a line may stay.
func (s Secrecy) shown(line string) int {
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
	case s == Ordinary, strings.HasPrefix(bare, "-----") && strings.HasSuffix(bare, "-----"):
		return len(line)
	case s == Everything:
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
	return (len(line) == pemWidth || len(line) == openSSHWidth) && isBase64(line) &&
		strings.ContainsFunc(line, unicode.IsUpper) && strings.ContainsFunc(line, unicode.IsLower) && strings.ContainsFunc(line, unicode.IsDigit)
}

// endsKey reports whether text begins with the line that closes a private key.
func endsKey(text string) bool {
	rest, ok := strings.CutPrefix(text, "-----END ")
	label, _, _ := strings.Cut(rest[:min(len(rest), 48)], "-----")
	return ok && strings.HasSuffix(label, "PRIVATE KEY")
}

func isBase64(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '/'
	})
}
