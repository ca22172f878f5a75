package fail

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
)

func TestCode(t *testing.T) {
	for _, c := range []struct {
		err  error
		want int
	}{
		{nil, 0},
		{Status(0), 0},
		{io.EOF, 1},
		{New("x"), 1},
		{Usage("x").Hint("y"), 2},
		{fmt.Errorf("restore: %w", Refused("x")), 3},
		{Refused("safety snapshot: %w", New("x")), 3},
		{Status(42), 42},
	} {
		if got := Code(c.err); got != c.want || Silent(c.err) != (c.want == 42) {
			t.Errorf("%v: code %d, silent %v; want code %d", c.err, got, Silent(c.err), c.want)
		}
	}
}

func TestHintsSurviveWrapping(t *testing.T) {
	shared := New("read: %w", io.EOF)
	inner := shared.Hint("one").Hint("%s", "two")
	err := Usage("outer: %w", errors.Join(inner, inner)).Hint("three")
	if got := Hints(err, nil); !slices.Equal(got, []string{"one", "two", "three"}) {
		t.Errorf("hints are %q", got)
	}
	if !errors.Is(err, io.EOF) || !errors.Is(err, shared) || inner.Error() != "read: EOF" {
		t.Errorf("the cause is lost in %q", err)
	}
	if got := Hints(shared, nil); got != nil {
		t.Errorf("Hint changed its receiver: %q", got)
	}
}
