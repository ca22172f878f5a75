package timeline

import (
	"context"
	"encoding/json"
	"math/rand"
	"reflect"
	"strings"
	"testing"

	"timemachine/internal/base/disk"
	"timemachine/internal/git/object"
)

func TestStepAgreesWithSteps(t *testing.T) {
	for seed := range int64(40) {
		random := rand.New(rand.NewSource(seed))
		session := &Session{ID: strings.Repeat("s", 1+random.Intn(maxIDLen)), Dir: t.TempDir()}
		w, err := session.Lock(context.Background())
		if err != nil {
			t.Fatal(err)
		}
		baselineAt := random.Intn(16) // past the end, there is none
		for i := range 12 {
			step := Step{Kind: Tool, Input: json.RawMessage(`{"n":3,"a":1}`)}
			switch kind := random.Intn(4); {
			case i == baselineAt:
				step = Step{Kind: Baseline, Snapshot: object.ID{1}, Torn: kind == 0}
			case kind == 0:
				step.Snapshot = object.ID{2, byte(i)}
			case kind == 1:
				step.SnapshotError = "failed"
			case kind == 2:
				_, err = disk.AppendLine(session.path(stepsName), []byte(`{"session":"s","n":5,"kind":"to`))
			}
			if err != nil || w.Append(&step) != nil {
				t.Fatal("cannot append", err)
			}
		}
		w.Close()
		steps, _ := session.Steps()
		want := map[int]*Step{}
		for i := range steps {
			want[steps[i].N] = &steps[i]
		}
		for n := range 14 {
			if got, err := session.Step(n); err != nil || !reflect.DeepEqual(got, want[n]) {
				t.Errorf("seed %d: step %d is %+v (%v), want %+v", seed, n, got, err, want[n])
			}
		}
	}
}
