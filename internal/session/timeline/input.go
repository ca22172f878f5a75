package timeline

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"timemachine/internal/base/words"
)

// MaxResult is how much of a result a step keeps, in bytes.
const MaxResult = 2 << 10

// DecodeInput returns a call's input and the form that its hash is taken of:
// compact, with sorted keys, so that any faithful copy has the same hash.
func DecodeInput(raw json.RawMessage) (input any, canonical []byte) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&input) != nil {
		return nil, nil
	}
	return input, EncodeInput(input)
}

// Hash is the SHA-256 that steps keep of their input and their result.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// EncodeInput is compact, has sorted keys, and leaves <, > and & as they are.
func EncodeInput(decoded any) []byte {
	out, _ := words.JSON(decoded) // what came out of JSON goes back in
	return out
}

// Field is one part of a call's input, not yet escaped. An input that is no object has one, with no name.
type Field struct{ Name, Text string }

// InputFields splits the input, and gives text as text rather than as JSON.
func (s *Step) InputFields() (all []Field) {
	input := s.Input
	var named map[string]json.RawMessage
	if len(input) > 0 && json.Unmarshal(input, &named) != nil {
		return []Field{{Text: fieldText(input)}}
	}
	for name, value := range named {
		all = append(all, Field{name, fieldText(value)})
	}
	// What the call was about comes first, and an edit reads from old to new.
	about := slices.Concat([]string{s.Command, s.Target}, s.Paths)
	rank := func(f Field) uint {
		return uint(slices.IndexFunc(about, func(text string) bool { return text != "" && text == f.Text }))
	}
	order := func(f Field) string { return strings.Replace(f.Name, "new", "old~", 1) }
	slices.SortFunc(all, func(a, b Field) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(order(a), order(b))) })
	return all
}

func fieldText(value json.RawMessage) string {
	var s string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &s) == nil {
		return s
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, value, "", "  ") // it was parsed as part of the input
	return indented.String()
}
