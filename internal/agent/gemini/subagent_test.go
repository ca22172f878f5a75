package gemini

import (
	"os"
	"path/filepath"
	"testing"
)

func TestACallIsTheSubagentsThatAloneWaitsForIt(t *testing.T) {
	const (
		waits = `{"name":"t","args":{"a":1},"status":"scheduled"}`
		done  = `{"name":"t","args":{"a":1},"status":"success"}`
		other = `{"name":"t","args":{"a":2},"status":"scheduled"}`
	)
	for _, c := range []struct{ main, one, two, want string }{
		{other, waits, other, "one"}, {other, done, waits, "two"}, {other, waits, waits, ""}, {waits, waits, other, ""}, {other, done, other, ""},
	} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, "s"), 0o700); err != nil {
			t.Fatal(err)
		}
		for name, call := range map[string]string{"main": c.main, "s/one": c.one, "s/two": c.two} {
			if err := os.WriteFile(filepath.Join(dir, name+".jsonl"), []byte(`{"sessionId":"s"}`+"\n"+`{"toolCalls":[`+call+"]}\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		e, err := Adapter{}.Decode([]byte(`{"hook_event_name":"BeforeTool","tool_name":"t","tool_input":{"a":1},"transcript_path":"` + dir + `/main.jsonl"}`))
		if err != nil || e.Subagent != c.want {
			t.Errorf("%+v gave %+v, %v", c, e, err)
		}
	}
}
