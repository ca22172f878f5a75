package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"

	"timemachine/internal/base/textfile"

	"github.com/tailscale/hujson"
)

const (
	maxFileBytes = 1 << 20
	maxBrackets  = 10_000 // the parser recurses once per open bracket
)

// readFile applies a settings file, which need not exist.
func (s *Settings) readFile(path string) {
	raw, err := textfile.Read(path, maxFileBytes, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return
	}
	if err == nil {
		err = s.applyFile(path, []byte(raw))
	}
	if err != nil {
		s.report(path, "", err.Error()+"; the file is not used until that is fixed")
	}
}

func (s *Settings) applyFile(path string, data []byte) error {
	decoded, err := textfile.Decode(string(data))
	if err != nil {
		return err
	}
	// Bytes of other encodings become U+FFFD, which does no harm in a comment.
	text := []byte(strings.ToValidUTF8(decoded, "\uFFFD"))
	members, err := parse(text)
	if err != nil {
		return err
	}
	line, counted := 1, 0
	setOn := map[*key]int{}
	for _, member := range members {
		line += bytes.Count(text[counted:member.Name.StartOffset], []byte("\n"))
		counted = member.Name.StartOffset
		source := path + ":" + strconv.Itoa(line)
		name := valueOf(member.Name).text
		k := lookup(name)
		if k == nil {
			if name != "$schema" && len(s.Problems) <= maxProblems {
				s.reportUnknown(source, name)
			}
			continue
		}
		if earlier := setOn[k]; earlier != 0 {
			s.report(source, k.name, fmt.Sprintf("also set on line %d; the last good value applies, so remove one", earlier))
		}
		setOn[k] = line
		if v := valueOf(member.Value); strings.ContainsRune(v.text, utf8.RuneError) {
			s.report(source, k.name, fmt.Sprintf("%v is not valid text; save the file as UTF-8", v))
		} else {
			s.apply(source, k, v)
		}
	}
	return nil
}

// parse returns the members of the file's one object.
func parse(text []byte) ([]hujson.ObjectMember, error) {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		return nil, fmt.Errorf("it opens more than %d brackets", maxBrackets)
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n') // hujson wants a last comment ended
	}
	root, err := hujson.Parse(text)
	if err != nil {
		// A file of nothing but comments is the only kind that a value can follow.
		if _, again := hujson.Parse(append(text, '0')); again == nil {
			return nil, nil
		}
		return nil, errors.New(shorten(strings.TrimPrefix(err.Error(), "hujson: ")))
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New(`it must hold one object, like {"retentionDays": 30}`)
	}
	return object.Members, nil
}

func valueOf(node hujson.Value) value {
	switch node.Value.Kind() {
	case 'n':
		return value{}
	case '"':
		literal, _ := node.Value.(hujson.Literal)
		return value{text: literal.String()}
	}
	v := value{text: hujson.Value{Value: node.Value}.String(), literal: true}
	if array, ok := node.Value.(*hujson.Array); ok {
		v.list = make([]string, len(array.Elements))
		for i, element := range array.Elements {
			if element.Value.Kind() != '"' {
				v.list = nil
				break
			}
			v.list[i] = valueOf(element).text
		}
	}
	return v
}
