package ignore

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"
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

// ReadFile reads a .gitignore or .tmignore. The text is "" when there is no regular
// file at path: like git, it does not follow a symlink.
func ReadFile(path string) (string, error) {
	return readFile(path, syscall.O_NOFOLLOW)
}

func readFile(path string, flag int) (string, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|flag, 0)
	if err != nil {
		// ELOOP is a symlink; ENXIO (Linux) and EOPNOTSUPP (macOS) are a socket.
		for _, absent := range []error{fs.ErrNotExist, syscall.ENOTDIR, syscall.ELOOP, syscall.ENXIO, syscall.EOPNOTSUPP} {
			if errors.Is(err, absent) {
				return "", nil
			}
		}
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	if info.Size() > MaxFileSize {
		return "", fmt.Errorf("ignore file %q is over the limit of %d MiB; shorten it", path, MaxFileSize>>20)
	}
	var b strings.Builder
	if _, err := io.Copy(&b, io.LimitReader(f, info.Size())); err != nil {
		return "", err
	}
	return b.String(), nil
}
