package generic

import (
	"encoding/json"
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
		e, err := Adapter{}.Decode([]byte(`{"agent":"a","session":"s","phase":"after","root":"/p","tool":"shell","input":` + input + `}`))
		if err != nil {
			t.Fatal(err)
		}
		var got struct{ Command string }
		if err := json.Unmarshal(e.Calls[0].Input, &got); err != nil || got.Command != want || e.Calls[0].Command != want {
			t.Errorf("%s gave %s (%v), want the line %q", input, e.Calls[0].Input, err, want)
		}
	}
}
