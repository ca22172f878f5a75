package isolate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// judge plants a fault of the same size in source, builds the real project's
// caches from it, and expects each state's own verdict in any order.
func (p *project) judge(source, good, line string) {
	p.Helper()
	p.write(source, good)
	passing := p.snap()
	p.write(source, strings.Replace(good, "42", "41", 1))
	p.sh("if " + line + "; then exit 1; fi")
	failing, before := p.snap(), p.sh(listing)
	s := p.plan(Options{})
	for i, passes := range []bool{true, false, true} {
		snap := failing
		if passes {
			snap = passing
		}
		if got := p.run(s, snap, line); (got.Exit == 0) != passes || !passes && !strings.Contains(got.Output, "41") {
			p.Errorf("run %d should pass: %v; exit %d\n%s", i, passes, got.Exit, got.Output)
		}
	}
	if p.sh(listing) != before {
		p.Error("the project changed")
	}
}

func TestGo(t *testing.T) {
	if testing.Short() {
		t.Skip("the scripts rerun_go and prove_go run Go in isolation too")
	}
	need(t, "go", "version")
	inBothModes(t, func(p *project) {
		p.write("go.mod", "module m\n\ngo 1.21\n",
			"m_test.go", "package m\nimport \"testing\"\nfunc TestN(t *testing.T) { if N != 42 { t.Fatal(N) } }\n")
		p.judge("m.go", "package m\nconst N = 42\n", "go test -vet=off ./...")
	})
}

func TestNode(t *testing.T) {
	need(t, "node", "-e", "require('node:test')")
	inBothModes(t, func(p *project) {
		p.write("node_modules/want/index.js", "module.exports = 42",
			"n.test.js", "require('node:test')('n', () => require('assert').equal(require('lib'), require('want')))")
		p.sh(`ln -s "$PWD/lib" node_modules/lib`)
		p.judge("lib/index.js", "module.exports = 42", "node --test")
	})
}

func TestMake(t *testing.T) {
	need(t, "make", "--version")
	for name, target := range map[string]string{"inside": "out", "outside": "$(OUTSIDE)"} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(p *project) {
				p.Setenv("OUTSIDE", filepath.Dir(p.Root)+"/out")
				p.write(".gitignore", "out\n", "Makefile", "test: "+target+"\n\t@cat $<; grep -q 42 $<\n"+target+": in\n\t@cp in $@\n")
				p.judge("in", "42\n", "make")
			})
		})
	}
}

func TestPytestWithAnEditableInstall(t *testing.T) {
	if testing.Short() {
		t.Skip("pip and eight runs of pytest are slow")
	}
	const python = "/usr/bin/python3"
	need(t, python, "-c", "import ensurepip, pytest, setuptools, wheel")
	// Setuptools writes a .pth file for a src folder, and a finder module for any other.
	dirs := []string{"src/calc", "elsewhere"}
	for _, dir := range dirs {
		t.Run(dir, func(t *testing.T) {
			p := newProject(t, Copy)
			layout := `{"" = "src"}`
			if dir != "src/calc" {
				layout = `{calc = "elsewhere"}`
			}
			p.write(".gitignore", "*.egg-info\n.pytest_cache\n", dir+"/__init__.py", "",
				"pyproject.toml", "[project]\nname = 'calc'\nversion = '1'\nscripts = {calc = 'calc:main'}\n"+
					"[tool.setuptools]\npackages = ['calc']\npackage-dir = "+layout+"\n",
				"tests/test_n.py", "import calc, subprocess\ndef test_n():\n    assert calc.N == 42\n"+
					"def test_script():\n    assert subprocess.check_output('.venv/bin/calc') == b'42\\n'\n")
			p.sh(python + " -m venv --system-site-packages --without-pip .venv; .venv/bin/python -m pip install -q --no-index --no-build-isolation -e .")
			for _, mode := range []string{Copy, Overlay} {
				t.Run(mode, func(t *testing.T) {
					p := &project{t, p.Store, mode}
					p.sh("find . -name __pycache__ -prune -exec rm -r {} +")
					p.judge(dir+"/__init__.py", "N = 42\ndef main(): print(N)\n", "{ . .venv/bin/activate; python -m pytest -q; }")
				})
			}
		})
	}
}

func TestBytecodeOfTheSameSecondIsNotTrusted(t *testing.T) {
	need(t, "/usr/bin/python3", "-V")
	inBothModes(t, func(p *project) {
		p.write("m.py", "print(42)")
		past := p.snap()
		p.write("m.py", "print(41)")
		const line = "touch -t 202001010000 m.py; /usr/bin/python3 -c 'import m'"
		p.sh(line)
		_, err := os.Stat(p.Root + "/__pycache__")
		check(p, err)
		p.expect(p.plan(Options{}), past, line, "42\n")
	})
}
