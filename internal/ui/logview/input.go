package logview

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// Field is one part of a call's input, not yet escaped. An input that is no object has one, with no name.
type Field struct{ Name, Text string }

// InputFields splits an input, and gives text as text rather than as JSON.
func InputFields(input json.RawMessage) (all []Field) {
	var named map[string]json.RawMessage
	if len(input) > 0 && json.Unmarshal(input, &named) != nil {
		return []Field{{Text: fieldText(input)}}
	}
	// What the call was about comes first, and an edit reads from old to new.
	leading := []string{"command", "file_path", "notebook_path", "pattern", "description", "old_string", "new_string"}
	rank := func(name string) uint { return uint(slices.Index(leading, name)) }
	for _, name := range slices.SortedFunc(maps.Keys(named), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) }) {
		all = append(all, Field{name, fieldText(named[name])})
	}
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
