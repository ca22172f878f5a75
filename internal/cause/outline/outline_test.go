package outline

import (
	"fmt"
	"strings"
	"testing"
)

func TestDefinitionsAndImports(t *testing.T) {
	for _, c := range []struct{ path, source, want string }{
		{"a.go", "\ufeffpackage a\nimport (\n\tx \"m/b\"\n\t\"m/c\"\n)\nconst (\n\tOne = 1\n)\n// func No() {}\nfunc (l *List[T]) Add() {\nloop:\n\t_ = `\nfunc Nor() {}`\n}\n",
			"One:7-7 List.Add:10-14 m/b[x] m/c[c]"},
		{"a.ts", "import {\n  a, b as c,\n} from './x'\nconst y = require('y')\nexport class K {\n  m(n: number): void {\n    if (/['{]/.test(n)) {\n      go(n)\n    }\n  }\n}\nK.prototype.f = function () {\n}\nconst g = (n) => n\n",
			"K:5-11 m:6-10 K.f:12-13 g:14-14 ./x[a b c] y[y]"},
		{"a.test.js", "describe('sum', () => {\n  it.only(`adds up`, async () => {\n  })\n})\n", "sum:1-4 test adds up:2-3"},
		{"test_a.py", "from ..p.q import (\n  r)\nimport os.path as o, z\nclass TestA:\n    def test_b(self):\n        '''def no(): pass'''\n        x = 1\nLIMIT = 2\n",
			"TestA:4-7 test test_b:5-7 LIMIT:8-8 ./../p/q[r] ./../p/q/r[r] os/path[os path o] z[z]"},
		{"lib.rs", "pub(crate) fn f<'a>(s: &'a str) {\n}\nconst N: u8 = 1;\n#[test]\nfn t() {}\n", "f:1-2 N:3-3 test t:5-5"},
	} {
		f := Parse(c.path, []byte(c.source))
		var got []string
		for _, d := range f.Definitions[1:] {
			if d.Test {
				got = append(got, "test")
			}
			got = append(got, fmt.Sprintf("%s:%d-%d", strings.TrimPrefix(d.Receiver+"."+d.Name, "."), d.First, d.Last))
		}
		for _, i := range f.Imports {
			got = append(got, fmt.Sprint(i.Module, i.Names))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.path, got, c.want)
		}
	}
}

func TestIsTest(t *testing.T) {
	for file, want := range map[string]bool{
		"a_test.go": true, "test/a.go": false, "src/a.spec.ts": true, "test/a.js": true, "test_a.py": true,
		"CartTest.java": true, "latest.js": false, "tests/data.json": false,
	} {
		if IsTest(file) != want {
			t.Errorf("IsTest(%q) is not %v", file, want)
		}
	}
}
