//go:build bench

package main

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/base/linediff"
)

// regression is a fault that a published package really had. Its code belongs
// to its authors and is fetched when the benchmark runs; only line numbers are here.
type regression struct {
	language, name   string
	good, bad, fixed string
	test             addedTest
	// fault lists the hunks, by their lines in the bad release, that made what the
	// real fix changed or that put it to use. needs lists the hunks that these cannot
	// be made or taken out without. Both are model-labelled, and history.confirm tests them.
	fault, needs []string
	command      string   // if not go test or tape
	packages     []string // from npm, for the tests or the bad release
}

// addedTest is the test that came with the fix.
type addedTest struct {
	name, file string
	blocks     []block
}

// block is the lines from to to of the fixed release, and the line of the bad release that they go after.
type block struct{ from, to, after int }

func added(name, file string, blocks ...block) addedTest { return addedTest{name, file, blocks} }

func (t addedTest) addTo(bad, fixed release) release {
	lines, tested := linediff.Lines(bad[t.file]), maps.Clone(bad)
	for _, b := range slices.Backward(t.blocks) {
		lines = slices.Insert(lines, b.after, linediff.Lines(fixed[t.file])[b.from-1:b.to]...)
	}
	tested[t.file] = bytes.Join(lines, nil)
	return tested
}

const tape = "tape@5.9.0"

var forQs = []string{tape, "iconv-lite@0.5.2", "safer-buffer@2.1.2", "side-channel@1.1.0", "has-symbols@1.1.0", "for-each@0.3.5", "object-inspect@1.13.4"}

// Each case and its labels were fixed before the proof was run on it.
var regressions = []regression{
	// A pointer from a decode hook was dereferenced, and lost its methods.
	{language: golang, name: "github.com/mitchellh/mapstructure", good: "v1.0.0", bad: "v1.1.1", fixed: "v1.1.2",
		test:  added("TestDecode_DecodeHookInterface", "mapstructure_bugs_test.go", block{373, 460, 372}),
		fault: []string{"mapstructure.go:319"}},
	// Every pointer to a struct was treated as embedded, which emptied a *time.Time.
	{language: golang, name: "github.com/mitchellh/mapstructure", good: "v1.3.3", bad: "v1.4.0", fixed: "v1.4.1",
		test:  added("TestMapSquash", "mapstructure_bugs_test.go", block{570, 603, 569}),
		fault: []string{"mapstructure.go:882"}},
	// A new parser ended an unquoted value at its first space.
	{language: golang, name: "github.com/joho/godotenv", good: "v1.4.0", bad: "v1.5.0", fixed: "v1.5.1",
		test:  added("TestTrailingNewlines", "godotenv_test.go", block{530, 575, 522}),
		fault: []string{"parser.go", "godotenv.go:112"},
		needs: []string{"godotenv.go:17", "godotenv.go:32", "godotenv.go:335-345", "godotenv_test.go", "cmd/godotenv/cmd.go"}},
	// A nil slice of structs became an empty one.
	{language: golang, name: "github.com/caarlos0/env/v11", good: "v11.1.0", bad: "v11.2.0", fixed: "v11.2.1",
		test:  added("TestIssue320", "env_test.go", block{2128, 2147, 2217}),
		fault: []string{"env.go:330"}, needs: []string{"env.go:172"}},
	// A given environment was merged with the process's, instead of replacing it.
	{language: golang, name: "github.com/caarlos0/env/v11", good: "v11.2.2", bad: "v11.3.0", fixed: "v11.3.1",
		test:  added("TestEnvBleed", "env_test.go", block{2325, 2356, 2324}),
		fault: []string{"env.go:202"}, needs: []string{"env.go:143"}},
	// A new check of length refused the zero value.
	{language: golang, name: "github.com/shopspring/decimal", good: "v1.2.0", bad: "v1.3.0", fixed: "v1.3.1",
		test:  added("TestBinary_Zero", "decimal_test.go", block{3005, 3023, 3004}),
		fault: []string{"decimal.go:1358"}},
	// A stricter pattern refused a range that was followed by another constraint.
	{language: golang, name: "github.com/Masterminds/semver/v3", good: "v3.1.1", bad: "v3.2.0", fixed: "v3.2.1",
		test:  added("TestConstraintsCheck", "constraints_test.go", block{399, 402, 396}),
		fault: []string{"constraints.go:203"}},

	// The default format was written into the caller's options.
	{language: javascript, name: "qs", good: "6.2.1", bad: "6.3.0", fixed: "6.5.0", packages: []string{tape, "iconv-lite@0.5.2"},
		command: "node test/index.js",
		test:    added("does not mutate the options argument", "test/stringify.js", block{587, 593, 537}),
		fault:   []string{"lib/stringify.js:119"}, needs: []string{"lib/formats.js", "lib/stringify.js:1-105", "lib/stringify.js:171", "test/stringify.js:460-538"}},
	// An object that appeared twice was taken for a cycle.
	{language: javascript, name: "qs", good: "6.9.6", bad: "6.10.0", fixed: "6.10.1",
		packages: forQs,
		test:     added("non-circular duplicated references can still work", "test/stringify.js", block{468, 489, 467}),
		fault:    []string{"lib/stringify.js:76", "lib/stringify.js:139", "lib/stringify.js:155"},
		needs:    []string{"lib/stringify.js:3", "lib/stringify.js:249", "lib/stringify.js:271"}},
	// A lone string was given the brackets of an array.
	{language: javascript, name: "qs", good: "6.10.3", bad: "6.10.4", fixed: "6.10.5", packages: forQs,
		test:  added("non-array item", "test/stringify.js", block{135, 143, 134}),
		fault: []string{"lib/stringify.js:129"}},
	// Backslashes were no longer escaped, for the sake of Windows paths.
	{language: javascript, name: "shell-quote", good: "1.6.1", bad: "1.6.3", fixed: "1.7.2", packages: []string{tape},
		test:  added("quote", "test/quote.js", block{23, 23, 22}),
		fault: []string{"index.js:14"}},
	// Each call replaced the table of secrets, so a second object was not restored.
	{language: javascript, name: "fast-redact", good: "3.3.0", bad: "3.4.0", fixed: "3.4.1", packages: []string{"tap@12.7.0"},
		command: "node test/index.js",
		test:    added("restores multi nested wildcard values", "test/index.js", block{1417, 1426, 1413}, block{1450, 1457, 1436}),
		fault:   []string{"lib/redactor.js:22"}},

	// A number of twenty characters was compared as text before its digits were checked.
	{language: golang, name: "github.com/tidwall/gjson", good: "v1.19.0", bad: "v1.20.3", fixed: "v1.20.4",
		test:  added("TestIssue405", "gjson_test.go", block{2868, 2876, 2867}),
		fault: []string{"gjson.go:2819"}},
	// A scanner that began to read whole characters miscounted a string's bytes.
	{language: golang, name: "github.com/antchfx/xpath", good: "v1.3.0", bad: "v1.3.2", fixed: "v1.3.3",
		test:  added("TestNonEnglishPredicateExpression", "xpath_expression_test.go", block{158, 166, 157}),
		fault: []string{"parse.go:709", "parse.go:875"}, needs: []string{"parse.go:9", "parse.go:695", "parse.go:891"}},
	// A word was parsed again after its variables were replaced, which split a quoted one.
	{language: golang, name: "github.com/mattn/go-shellwords", good: "v1.0.4", bad: "v1.0.10", fixed: "v1.0.12",
		test:  added("TestSubShellEnv", "shellwords_test.go", block{457, 506, 383}),
		fault: []string{"shellwords.go:191"}, needs: []string{"shellwords.go:43"}},
}

// project is the good release.
func (r regression) project() project {
	p := project{set: replayed, language: r.language, name: r.name, version: r.good, needs: r.packages}
	p.folder = path.Base(majorVersion.ReplaceAllString(r.name, "")) + "-" + strings.TrimPrefix(r.bad, "v")
	p.command = cmp.Or(r.command, map[string]string{golang: "go test ./...", javascript: "node_modules/.bin/tape test/*.js"}[r.language])
	return p
}

var majorVersion = regexp.MustCompile(`/v\d+$`)
