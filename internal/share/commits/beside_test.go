package commits

import "testing"

func TestChangesToNeighbouringLinesMergeUnlessInDoubt(t *testing.T) {
	const refused = "refused"
	for _, c := range [][3]string{
		{"A\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n"},
		{"a\nx\nb\nc\n", "a\nB\nc\n", "a\nx\nB\nc\n"},
		{"a\nb\nx\nc\n", "a\nc\n", "a\nx\nc\n"},
		{"A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"},
		{"a\nB\nc\n", "a\n2\nc\n", refused},
		{"a\nx\nb\nc\n", "a\ny\nb\nc\n", refused},
		{"a\nx\nb\nc\n", "a\nx\nB\nc\n", refused},
		{"a\nb\nc", "a\nb\nc\nd\n", refused},
	} {
		for _, sides := range [][2]string{{c[0], c[1]}, {c[1], c[0]}} {
			got, ok := mergeBeside([]byte("a\nb\nc\n"), []byte(sides[0]), []byte(sides[1]))
			if !ok {
				got = []byte(refused)
			}
			if string(got) != c[2] {
				t.Errorf("%q: got %q, want %q", sides, got, c[2])
			}
		}
	}
}
