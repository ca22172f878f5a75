package compattest

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const fieldsFile = "testdata/fields.txt"

// fieldsIn describes each LABEL.json in dir, in entries such as "diff .files[].path:string".
func fieldsIn(t *testing.T, dir string) map[string]bool {
	files, err := filepath.Glob(filepath.Join(dir, "*.json"))
	must(t, err)
	fields := map[string]bool{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		for values := json.NewDecoder(bytes.NewReader(text)); values.More(); {
			var value any
			must(t, values.Decode(&value))
			describe(fields, strings.TrimSuffix(filepath.Base(file), ".json")+" ", value)
		}
	}
	return fields
}

func describe(fields map[string]bool, path string, value any) {
	kind := "null"
	switch value := value.(type) {
	case map[string]any:
		kind = "object"
		for name, member := range value {
			describe(fields, path+"."+name, member)
		}
	case []any:
		kind = "array"
		for _, element := range value {
			describe(fields, path+"[]", element)
		}
	case string:
		kind = "string"
	case float64:
		kind = "number"
	case bool:
		kind = "boolean"
	}
	fields[path+":"+kind] = true
}

// wantReleasedFields allows added fields.
func wantReleasedFields(t *testing.T, printed map[string]bool) {
	for _, field := range lines(t, fieldsFile) {
		if !printed[field] {
			t.Errorf("the release printed this field, and these programs do not: %s", field)
		}
	}
}

func freezeFields(t *testing.T, printed map[string]bool) {
	if *programs == "" {
		t.Fatal("-freeze needs the release's programs in -programs")
	}
	text := "# What the first release printed for the scripts: label, field and type.\n"
	for _, field := range slices.Sorted(maps.Keys(printed)) {
		text += field + "\n"
	}
	must(t, os.WriteFile(fieldsFile, []byte(text), 0o644))
}
