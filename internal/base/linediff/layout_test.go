package linediff

import (
	"go/format"
	"testing"
)

func TestSameButLayout(t *testing.T) {
	messy := "package a\nimport (\n\"os\"\n\"fmt\"\n)\nfunc F(a,b int)(int){\nif (a>b) { return a; };fmt.Println(os.Args)\n\n\n return b+1}"
	tidy, err := format.Source([]byte(messy))
	if err != nil {
		t.Fatal(err)
	}
	for pair, want := range map[[2]string]bool{
		{messy, string(tidy)}:                              true,
		{"f('a',b)\n", "f(\n  \"a\",\n  b,\n);\r\n"}:       true,
		{"import b\nimport a\n", "import a\n\nimport b\n"}: true,
		{"a\nb\n", "b\na\n"}:                               false,
		{"any way\n", "anyway\n"}:                          false,
		{"a + b\n", "a - b\n"}:                             false,
		{"a\n", "a\n// mine\n"}:                            false,
		{"import a\n", "import a\nimport b\n"}:             false,
		{"\x00 a", "\x00a"}:                                false,
	} {
		if got := SameButLayout([]byte(pair[0]), []byte(pair[1])); got != want {
			t.Errorf("%q: got %v", pair, got)
		}
	}
}
