package settings

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"timemachine/internal/base/words"
)

const (
	maxFileBytes = 1 << 20
	maxBrackets  = 10_000 // the parser recurses once per open bracket
)

// readFile applies a settings file, which need not exist.
func (s *Settings) readFile(path string) {
	data, err := readSmall(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return
	}
	if err == nil {
		err = s.applyFile(path, data)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		s.report(path, "", err.Error()+"; the file is not used until that is fixed")
	}
}

func readSmall(path string) ([]byte, error) {
	// Without O_NONBLOCK, a named pipe in the file's place would hang the agent.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%d bytes is over the limit of %s", info.Size(), words.Size(maxFileBytes))
	}
	return io.ReadAll(io.LimitReader(file, maxFileBytes))
}

func (s *Settings) applyFile(path string, data []byte) error {
	text := decode(data)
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

// decode gives UTF-8 with plain line ends. Bytes of other encodings become
// U+FFFD, which does no harm in a comment.
func decode(data []byte) []byte {
	if len(data) >= 2 {
		switch {
		case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
			data = fromUTF16(data, binary.LittleEndian)
		case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
			data = fromUTF16(data, binary.BigEndian)
		}
	}
	data = bytes.TrimLeft(bytes.ToValidUTF8(data, []byte("\uFFFD")), "\uFEFF")
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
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
