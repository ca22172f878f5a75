package timeline

import (
	"fmt"
	"os"
	"testing"
)

func fuzzedSession(t *testing.T, files map[string][]byte) *Session {
	s := &Session{ID: "s", Dir: t.TempDir()}
	for name, data := range files {
		if err := os.WriteFile(s.path(name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// appendsCleanly requires that, whatever the files hold, a new step can be written and read back.
func appendsCleanly(t *testing.T, s *Session) {
	w, err := s.Lock(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	step := Step{Kind: Checkpoint, Target: "new"}
	if _, err := w.DropTornTails(); err != nil {
		t.Fatal(err)
	}
	if err := w.Append(&step); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := s.Step(step.N); err != nil || got == nil || got.Target != "new" || step.N < 1 {
		t.Fatalf("step %d reads back as %+v, %v", step.N, got, err)
	}
}

func FuzzTimeline(f *testing.F) {
	f.Add([]byte(`{"n":1,"kind":"tool","status":"background"}`+"\n"+`{"n":0,"kind":"baseline"}`+"\n"+`{"n":2,"ki`), []byte(`{"n":1,"exit":2,"turn":1}`))
	f.Add([]byte(`{"n":9223372036854775807,"kind":"tool"}`), []byte("\x00\n"))
	f.Fuzz(func(t *testing.T, lines, others []byte) {
		s := fuzzedSession(t, map[string][]byte{stepsName: lines, amendmentsName: others, turnsName: others, stateName: others})
		steps, err := s.Steps()
		if err != nil {
			t.Fatal(err)
		}
		backward := 0
		if err := s.Backward(func(*Step) bool { backward++; return true }); err != nil || backward != len(steps) {
			t.Fatalf("%d steps forward and %d backward, %v", len(steps), backward, err)
		}
		if _, err := s.Turns(0); err != nil {
			t.Fatal(err)
		}
		appendsCleanly(t, s)
		if after, err := s.Steps(); err != nil || len(after) != len(steps)+1 {
			t.Fatalf("%d steps and one more make %d, %v", len(steps), len(after), err)
		}
	})
}

func FuzzState(f *testing.F) {
	for _, body := range []string{`{"size":26,"last":1,"open":[{"step":{"call_id":"a"}}]}`, `{"size":-1}`, `{"last":-5}`, `{"size":99,"last":9223372036854775807}`} {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		appendsCleanly(t, fuzzedSession(t, map[string][]byte{
			stepsName: []byte(`{"n":0,"kind":"baseline"}` + "\n"), stateName: fmt.Appendf(nil, "%016x %s\n", checksum(body), body),
		}))
	})
}
