package shell

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestCheckOf(t *testing.T) {
	const refused = "refused"
	locate := func(name string) Place {
		switch {
		case strings.HasPrefix(name, "/"):
			return Outside
		case strings.HasPrefix(name, "dist"):
			return Ignored
		}
		return Covered
	}
	isTest := func(words []string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return among(w, "--test pytest") || strings.Contains(w, "&& pytest") }) || len(words) > 1 && words[1] == "test"
	}
	try := func(p Purpose, cases [][2]string) {
		for _, c := range cases {
			check, err := CheckOf(c[0], p)
			if err != nil {
				check.Line = refused
			}
			if c[1] == "" {
				c[1] = c[0]
			}
			if check.Line != c[1] || err == nil && (len(check.LeftOut) > 0) != (c[0] != c[1]) {
				t.Errorf("%q\n gave %q, leaving out %q (%v)\n want %q", c[0], check.Line, check.LeftOut, err, c[1])
			}
		}
	}
	try(Purpose{IsTest: isTest, Linted: true, Changed: true, Locate: locate}, [][2]string{
		{"CI=1  go test ./... 2>&1", ""},
		{"sed -i s/0.1/0.2/ tax.js && node --test", "node --test"},
		{"sed -i.bak -e s/a/b/ a; perl -0pi -e s/a/b/ a; node --test", "node --test"},
		{"cd sub && gofmt -w . && go vet ./... && go test ./... 2>&1 | grep FAIL | head", "cd sub && go test ./... 2>&1"},
		{"cat > a.js <<'E'\nx && y\nE\nnode --test", "node --test"},
		{"cat >> a.js <<'E' && node --test\nx\nE", "node --test"},
		{"python3 - <<'E'\nopen('a','w').write('x')\nE\npytest", "pytest"},
		{"git checkout a.js && npx prettier --write . && npm test || true", "npm test"},
		{"pytest > /tmp/log 2>/tmp/err; echo $?; tail /tmp/log", "pytest"},
		{"(cd a && sed -i s/a/b/ x && pytest) | tee log", "(cd a && pytest)"},
		{"out=$(pytest); echo \"$out\" | tail", "(pytest)"},
		{"bash -c 'sed -i s/a/b/ x && pytest | tail'", "bash -c 'pytest'"},
		{"source .venv/bin/activate && export A=1 && pip install -e . && pytest", "source .venv/bin/activate && export A=1 && pytest"},
		{"cd a || exit 1; [ -f .env ] && . .env; pytest", ""},
		{"rm -rf dist && npm run build && npm test", ""},
		{"rm old.js && cp a.js /tmp/a.bak && npm test", "npm test"},
		{"echo x > /tmp/t.js && node --test /tmp/t.js", ""},
		{"go test && gofmt -w . && git commit -am x", "go test"},
		{"for f in a b; do sed -i s/a/b/ $f; done; pytest", "pytest"},
		{"for i in 1 2; do pytest; done", ""},
		{"node server.js & sleep 1; npm test", ""},
		{"python fix.py && pytest", "pytest"},
		{"sed -i s/a/b/ a && ./build.sh && pytest", "./build.sh && pytest"},
		{"for v in 1 2; do sed -i s/a/$v/ a; pytest; done", refused},
		{"for v in 1 2; do echo $v > a; pytest; done", refused},
		{"for v in 1 2; do cat $v > a; pytest; done", refused},
		{"patch < p || pytest", refused},
		{"pytest (", refused},
	})
	try(Purpose{IsTest: isTest, Locate: locate}, [][2]string{
		{"./prepare && pytest | tail", "./prepare && pytest"},
		{"for i in 1 2; do ./seed $i; pytest; done", ""},
	})
	for line, want := range map[string]string{
		"git stash && pytest; git stash pop":                `[""] [""]`,
		"pytest | tail && mv a.bak a":                       `[] ["a.bak" "a"]`,
		"pytest && sed -i s/a/b/ a; git commit -am x":       `[] []`,
		"echo x > a; pytest; cd s; sed -i '' 's/a*/b/' b c": `["a"] ["s/b" "s/c"]`,
		"./fix; pytest; rm *.js /tmp/x":                     `[] ["" "/tmp/x"]`,
		"cd s; bash -c 'touch a && pytest; touch b'":        `["s/a"] ["s/b"]`,
	} {
		others := maps.All(map[string]bool{"./fix": false})
		check, err := CheckOf(line, Purpose{IsTest: isTest, Others: others, Changed: true, Locate: locate})
		if got := fmt.Sprintf("%q %q", check.Early, check.Late); got != want || err != nil {
			t.Errorf("%q changes %s (%v), want %s", line, got, err, want)
		}
	}
	others := maps.All(map[string]bool{"./fix": true, "./gen && pytest": false, "sed -i s/a/b/ a; ./gen": true})
	try(Purpose{IsTest: isTest, Others: others, Locate: locate}, [][2]string{{"./fix && ./gen && pytest", "./gen && pytest"}})
	try(Purpose{IsTest: isTest, Others: others, Changed: true, Locate: locate}, [][2]string{
		{"echo a > b && ./gen && ./new && pytest", "./gen && pytest"},
		{"./gen && pytest", "pytest"},
	})
	try(Purpose{Changed: true, Locate: locate}, [][2]string{
		{"go vet ./... && go build ./... 2>&1 | head", ""},
		{"sed -i s/a/b/ a.js && node cli.js | tail -1", "node cli.js | tail -1"},
		{"go build -o dist/app . && dist/app 1; dist/app 2", ""},
		{"node cli.js > /tmp/out; cat /tmp/out", ""},
		{"node cli.js | tee out.txt", ""},
		{"echo x > a && grep -q y a", "grep -q y a"},
		{"node fix.js && node cli.js", "node cli.js"},
		{"(sed -i s/a/b/ a.js; node cli.js) | tail", refused},
		{"sed -i s/a/b/ a.js", refused},
	})
}
