package event

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAShellsInputBecomesALine(t *testing.T) {
	for input, want := range map[string]string{
		`"a && b > c"`:                         "a && b > c",
		`{"command":"go test"}`:                "go test",
		`["go","test"]`:                        "go test",
		`{"command":["bash","-lc","go test"]}`: "bash -lc 'go test'",
		`{"other":1}`:                          "",
	} {
		e, err := Read(strings.NewReader(`{"agent":"a","session":"s","phase":"after","root":"/p","tool":"shell","input":` + input + `}`))
		if err != nil {
			t.Fatal(err)
		}
		var got struct{ Command string }
		if err := json.Unmarshal(e.Input, &got); err != nil || got.Command != want {
			t.Errorf("%s gave %s (%v), want the line %q", input, e.Input, err, want)
		}
	}
}
