package ignore

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"unicode/utf8"

	"timemachine/internal/base/textfile"
)

// Kind says how strong a source's rules are.
type Kind string

// The kinds, weakest first. Within a kind, a later source is stronger.
const (
	Exclude Kind = "exclude" // the global excludes file, or an info/exclude
	Git     Kind = "git"     // a .gitignore
	Own     Kind = "own"     // a .tmignore, or the "ignored" setting
)

// Source is the text of one rule file. It passes through JSON byte for byte.
type Source struct {
	Kind Kind
	Dir  string // the folder that the patterns are anchored at; "" is the root
	Text string
}

type sourceJSON struct {
	Kind Kind      `json:"kind"`
	Dir  rawString `json:"dir,omitempty"`
	Text rawString `json:"text"`
}

// MarshalJSON implements [json.Marshaler].
func (s Source) MarshalJSON() ([]byte, error) {
	return json.Marshal(sourceJSON{s.Kind, rawString(s.Dir), rawString(s.Text)})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Source) UnmarshalJSON(data []byte) error {
	var j sourceJSON
	err := json.Unmarshal(data, &j)
	*s = Source{j.Kind, string(j.Dir), string(j.Text)}
	return err
}

// rawString is a JSON string when it is UTF-8, and else {"b64":"…"}.
type rawString string

type base64JSON struct {
	Bytes []byte `json:"b64"`
}

func (s rawString) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(s)) {
		return json.Marshal(string(s))
	}
	return json.Marshal(base64JSON{[]byte(s)})
}

func (s *rawString) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(s))
	}
	var j base64JSON
	err := json.Unmarshal(data, &j)
	*s = rawString(j.Bytes)
	return err
}

// MaxFileSize is the largest rule file that is read, in bytes.
const MaxFileSize = 4 << 20

// lines gives the source's text with the line ends that git knows. Git's own files
// are not decoded, since git would not.
func (s Source) lines() (string, error) {
	if s.Kind != Own {
		return strings.TrimPrefix(s.Text, "\ufeff"), nil
	}
	// No line of UTF-16LE ends in this byte. A shell's >> has added to it, and those rules would be lost.
	if strings.HasPrefix(s.Text, "\xff\xfe") && strings.HasSuffix(s.Text, "\n") {
		return "", errors.New("it begins as UTF-16 and does not end so; save all of it as UTF-8")
	}
	return textfile.Decode(s.Text)
}

// Legible reports whether the source's rules can be known.
func (s Source) Legible() bool {
	_, err := s.lines()
	return err == nil
}

// ReadFile reads a rule file in the project, which need not exist. Like git, it passes over
// a file of git's that is a symlink or not regular. A .tmignore that is there must be
// understood, or what it names would be copied.
func ReadFile(kind Kind, path string) (string, error) {
	return readFile(kind, path, syscall.O_NOFOLLOW)
}

func readFile(kind Kind, path string, flag int) (string, error) {
	text, err := textfile.Read(path, MaxFileSize, flag)
	if err == nil {
		_, err = Source{Kind: kind, Text: text}.lines()
	}
	// ENXIO (Linux) and EOPNOTSUPP (macOS) are a socket.
	notRegular := errors.Is(err, textfile.ErrNotRegular) || errors.Is(err, syscall.ENXIO) || errors.Is(err, syscall.EOPNOTSUPP)
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || notRegular && kind != Own {
		return text, nil
	}
	return "", fmt.Errorf("cannot read %q: %w", path, err)
}
