package watch

import (
	"errors"
	"os"
	"slices"
	"strconv"

	"timemachine/internal/base/version"
	"timemachine/internal/base/wire"
	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/scan"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/object"
)

// A message begins with one of these words, or one of package wire. Every release must keep
// askStop, and the version in second place in askTake, so that any can replace any other.
const (
	askTake  = "take"
	askState = "state"
	askStop  = "stop"

	sayTaken    = "taken" // snapshot, head, files, files read, bytes read, then each ignored root after its kind
	sayState    = "state" // JSON
	sayDeclined = "declined"
	sayGone     = "gone"
)

// ruleVariables say where git's settings, and so the outside ignore rules, are found.
var ruleVariables = gitrepo.ConfigVariables

// request carries all that a scan depends on, so the watcher has no settings of its own.
type request struct {
	scan.Options
	view string
	env  []string // as ruleValues gives it
}

func encodeRequest(o scan.Options) []string {
	fields := []string{
		askTake, version.String(), wire.AccessStamp(), o.Root, o.Home,
		strconv.FormatInt(o.MaxFileSize, 10), strconv.FormatBool(o.Thorough), strconv.Itoa(len(o.Ignored)),
		strconv.FormatInt(o.MaxNewSize, 10), strconv.FormatBool(o.ListIgnored), o.ReposFile,
	}
	return slices.Concat(fields, ruleValues(), o.Ignored, o.Rehash)
}

// ruleValues has, for each of ruleVariables, "=" and its value, or "" if it is unset.
func ruleValues() (values []string) {
	for _, name := range ruleVariables {
		value, set := os.LookupEnv(name)
		if set {
			value = "=" + value
		}
		values = append(values, value)
	}
	return values
}

func decodeRequest(fields []string) (request, error) {
	const fixed = 11
	if len(fields) < fixed+len(ruleVariables) {
		return request{}, wire.ErrGarbled
	}
	r := request{view: fields[2], env: fields[fixed:][:len(ruleVariables)]}
	lists := fields[fixed+len(ruleVariables):]
	size, sizeErr := strconv.ParseInt(fields[5], 10, 64)
	newSize, newErr := strconv.ParseInt(fields[8], 10, 64)
	ignored, err := strconv.Atoi(fields[7])
	if sizeErr != nil || newErr != nil || err != nil || ignored < 0 || ignored > len(lists) {
		return request{}, wire.ErrGarbled
	}
	r.Options = scan.Options{
		Root: fields[3], Home: fields[4], MaxFileSize: size, MaxNewSize: newSize, Thorough: fields[6] == "true",
		Ignored: lists[:ignored], Rehash: lists[ignored:], ListIgnored: fields[9] == "true", ReposFile: fields[10],
	}
	return r, nil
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
		return scan.Result{}, wire.ErrGarbled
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
