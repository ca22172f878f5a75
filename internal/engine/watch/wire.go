package watch

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/version"
	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/scan"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/object"
)

// A message is a count and that many strings, each after its length. The first
// string is one of these words. Every release must keep this framing, askStop,
// and the version in second place in askTake, so that any can replace any other.
const (
	askTake  = "take"
	askState = "state"
	askStop  = "stop"

	sayWorking  = "working" // files read, files to read
	sayTaken    = "taken"   // snapshot, head, files, files read, bytes read, then each ignored root after its kind
	sayState    = "state"   // JSON
	sayDeclined = "declined"
	sayGone     = "gone"
)

const (
	maxFields    = 1 << 21
	maxFieldSize = 1 << 20
)

var errGarbled = errors.New("a garbled message")

func send(w io.Writer, fields ...string) error {
	data := binary.AppendUvarint(nil, uint64(len(fields)))
	for _, field := range fields {
		data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
	}
	_, err := w.Write(data)
	return err
}

// receive returns at least one field.
func receive(r *bufio.Reader) (fields []string, err error) {
	count, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, err
	}
	if count == 0 || count > maxFields {
		return nil, errGarbled
	}
	for range count {
		size, err := binary.ReadUvarint(r)
		if err != nil {
			return nil, err
		}
		if size > maxFieldSize {
			return nil, errGarbled
		}
		field := make([]byte, size)
		if _, err := io.ReadFull(r, field); err != nil {
			return nil, err
		}
		fields = append(fields, string(field))
	}
	return fields, nil
}

// ruleVariables say where git's settings, and so the outside ignore rules, are found.
var ruleVariables = gitrepo.ConfigVariables

// request carries all that a scan depends on, so the watcher has no settings of its own.
type request struct {
	scan.Options
	view string
	env  []string // for each of ruleVariables, "=" and its value, or "" if it is unset
}

func encodeRequest(o scan.Options) []string {
	fields := []string{
		askTake, version.String(), fileAccessStamp(), o.Root, o.Home,
		strconv.FormatInt(o.MaxFileSize, 10), strconv.FormatBool(o.Thorough), strconv.Itoa(len(o.Ignored)),
		strconv.FormatInt(o.MaxNewSize, 10), strconv.FormatBool(o.ListIgnored), o.ReposFile,
	}
	for _, name := range ruleVariables {
		value, set := os.LookupEnv(name)
		if set {
			value = "=" + value
		}
		fields = append(fields, value)
	}
	return append(append(fields, o.Ignored...), o.Rehash...)
}

func decodeRequest(fields []string) (request, error) {
	const fixed = 11
	if len(fields) < fixed+len(ruleVariables) {
		return request{}, errGarbled
	}
	r := request{view: fields[2], env: fields[fixed:][:len(ruleVariables)]}
	lists := fields[fixed+len(ruleVariables):]
	size, sizeErr := strconv.ParseInt(fields[5], 10, 64)
	newSize, newErr := strconv.ParseInt(fields[8], 10, 64)
	ignored, err := strconv.Atoi(fields[7])
	if sizeErr != nil || newErr != nil || err != nil || ignored < 0 || ignored > len(lists) {
		return request{}, errGarbled
	}
	r.Options = scan.Options{
		Root: fields[3], Home: fields[4], MaxFileSize: size, MaxNewSize: newSize, Thorough: fields[6] == "true",
		Ignored: lists[:ignored], Rehash: lists[ignored:], ListIgnored: fields[9] == "true", ReposFile: fields[10],
	}
	return r, nil
}

func (r request) adoptEnvironment() error {
	for i, name := range ruleVariables {
		err := os.Unsetenv(name)
		if value, set := strings.CutPrefix(r.env[i], "="); set {
			err = os.Setenv(name, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func encodeResult(r scan.Result) []string {
	fields := []string{sayTaken, string(r.Snapshot[:]), r.Head, strconv.Itoa(r.Files), strconv.Itoa(r.Read), strconv.FormatInt(r.Bytes, 10)}
	for _, root := range r.Ignored {
		fields = append(fields, string(rune(root.Kind))+root.Path)
	}
	return fields
}

func decodeResult(fields []string) (scan.Result, error) {
	if len(fields) < 6 || slices.Contains(fields[6:], "") || len(fields[1]) != len(object.ID{}) {
		return scan.Result{}, errGarbled
	}
	files, filesErr := strconv.Atoi(fields[3])
	read, readErr := strconv.Atoi(fields[4])
	bytes, bytesErr := strconv.ParseInt(fields[5], 10, 64)
	r := scan.Result{Snapshot: object.ID([]byte(fields[1])), Head: fields[2], Files: files, Read: read, Bytes: bytes}
	for _, root := range fields[6:] {
		r.Ignored = append(r.Ignored, ignoredfiles.Root{Path: root[1:], Kind: ignoredfiles.Kind(root[0])})
	}
	return r, errors.Join(filesErr, readErr, bytesErr)
}
