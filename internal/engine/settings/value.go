package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"timemachine/internal/base/words"
)

// A value is a setting as written. Variables hold only text, so a file's
// values are read as text too and every source accepts the same spellings.
type value struct {
	source  string
	text    string
	literal bool     // text is JSON other than a string
	list    []string // not nil when text is a JSON list of strings
}

var errNotText = errors.New("write it as a string in double quotes")

func (v value) String() string {
	if v.literal {
		return shorten(strings.Join(strings.Fields(v.text), " "))
	}
	return strconv.Quote(shorten(v.text))
}

func shorten(text string) string { return words.Shorten(text, 80) }

func (v value) boolean(to *bool) error {
	switch strings.ToLower(v.text) {
	case "true", "yes", "on", "1":
		*to = true
	case "false", "no", "off", "0":
		*to = false
	default:
		return fmt.Errorf("%v is neither on nor off; use true or false", v)
	}
	return nil
}

func (v value) count(to *int, least, most int) error {
	n := decimal(v.text)
	if n != math.Trunc(n) || n < float64(least) || n > float64(most) {
		return fmt.Errorf("%v is not a whole number from %d to %d; use digits only", v, least, most)
	}
	*to = int(n)
	return nil
}

func (v value) seconds(to *time.Duration) error {
	n := decimal(v.text)
	if d, err := time.ParseDuration(v.text); err == nil {
		n = d.Seconds()
	}
	if math.IsNaN(n) || n < 0.001 || n > 86400 {
		return fmt.Errorf("%v is not a time from 0.001 to 86400 seconds; use a number such as 30 or 2.5", v)
	}
	*to = time.Duration(math.Round(n * float64(time.Second)))
	return nil
}

// decimal reads a decimal number, and gives NaN for anything else.
func decimal(text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.Trim(text, "0123456789+-._eE") != "" {
		return math.NaN()
	}
	return n
}

func (v value) choice(to *string, choices ...string) error {
	if word := strings.ToLower(v.text); slices.Contains(choices, word) {
		*to = word
		return nil
	}
	fix := "use one of " + strings.Join(choices, ", ")
	if near := words.Nearest(v.text, choices); near != "" {
		fix = fmt.Sprintf("did you mean %q?", near)
	}
	return fmt.Errorf("%v is not a choice; %s", v, fix)
}

func (v value) patterns(to *[]string) error {
	list := v.list
	switch {
	case list != nil:
	case v.literal:
		return fmt.Errorf(`%v is not a list of patterns; write it like ["*.log", "dist/"]`, v)
	case json.Unmarshal([]byte(v.text), &list) != nil:
		list = splitPatterns(v.text)
	}
	*to = nil
	for _, item := range list {
		for line := range strings.Lines(item) {
			if strings.TrimSpace(line) != "" {
				*to = append(*to, strings.TrimRight(line, "\r\n"))
			}
		}
	}
	return nil
}

// splitPatterns cuts at line ends, and at commas that are neither escaped nor
// inside a character class.
func splitPatterns(text string) []string {
	var list []string
	start, inClass := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '\n' || c == ',' && !inClass:
			list = append(list, strings.TrimSpace(text[start:i]))
			start, inClass = i+1, false
		}
	}
	return append(list, strings.TrimSpace(text[start:]))
}

// absolute reads a path, with ~ standing for the home folder.
func (s *Settings) absolute(v value) (string, error) {
	switch {
	case v.literal || strings.ContainsRune(v.text, 0):
		return "", fmt.Errorf("%v is not a path; %w", v, errNotText)
	case filepath.IsAbs(v.text):
		return filepath.Clean(v.text), nil
	case v.text != "~" && !strings.HasPrefix(v.text, "~/"):
		return "", fmt.Errorf("%v is a relative path; start it with / or ~/", v)
	case s.Home == "":
		return "", fmt.Errorf("%v needs HOME, which is not set; set it or start the path with /", v)
	}
	return filepath.Join(s.Home, v.text[1:]), nil
}

func (v value) size(to *int64) error {
	number := strings.TrimRightFunc(v.text, unicode.IsLetter)
	n := math.Round(decimal(strings.TrimSpace(number)) * unit(strings.ToLower(v.text[len(number):])))
	if math.IsNaN(n) || n < 1 || n > 1<<62 {
		return fmt.Errorf(`%v is not a size above zero; write it like "50MiB", "5 GB" or a number of bytes`, v)
	}
	*to = int64(n)
	return nil
}

// unit gives the bytes in a unit, or 0 for an unknown one. A bare letter is
// binary, as it is for git and du.
func unit(name string) float64 {
	if name == "" || name == "b" || name == "byte" || name == "bytes" {
		return 1
	}
	power := float64(strings.IndexByte("kmgtpe", name[0]) + 1)
	switch rest := name[1:]; {
	case power == 0:
		return 0
	case rest == "b":
		return math.Pow(1000, power)
	case rest == "" || rest == "i" || rest == "ib":
		return math.Pow(1024, power)
	}
	return 0
}
