package testscripts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func decodeAll(text string) ([]any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var values []any
	for {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, fmt.Errorf("not JSON: %w", err)
		}
		values = append(values, value)
	}
}

// field returns the value at a dotted path: a string as it is, anything else as JSON.
func field(value any, path string) (text string, ok bool) {
	for key := range strings.SplitSeq(path, ".") {
		switch v := value.(type) {
		case map[string]any:
			if value, ok = v[key]; !ok {
				return "", false
			}
		case []any:
			if i, err := strconv.Atoi(key); key == "#" {
				value = len(v)
			} else if err == nil && i >= 0 && i < len(v) {
				value = v[i]
			} else {
				return "", false
			}
		default:
			return "", false
		}
	}
	if text, ok := value.(string); ok {
		return text, true
	}
	data, err := json.Marshal(value)
	return string(data), err == nil
}

var checkSyntax = regexp.MustCompile(`(?s)^(!?)([^=!~>]+)(=|!=|~|>|$)(.*)$`)

func check(ts *testscript.TestScript, value any, checks []string) {
	need(ts, checks, 1)
	for _, c := range checks {
		parts := checkSyntax.FindStringSubmatch(c)
		if parts == nil || parts[1] != "" && parts[3] != "" {
			ts.Fatalf("%q is not a check", c)
		}
		got, ok := field(value, parts[2])
		switch want := parts[4]; parts[3] {
		case "":
			ok = ok == (parts[1] == "")
		case "=":
			ok = ok && got == unescape(want)
		case "!=":
			ok = ok && got != unescape(want)
		case "~":
			pattern, err := regexp.Compile(want)
			ts.Check(err)
			ok = ok && pattern.MatchString(got)
		case ">":
			ts.Setenv(want, got)
		}
		if !ok {
			whole, _ := json.Marshal(value)
			ts.Fatalf("%s does not hold: it is %.300q in\n%.3000s", c, got, whole)
		}
	}
}

func checkStdout(ts *testscript.TestScript, args []string) {
	values, err := decodeAll(ts.ReadFile("stdout"))
	ts.Check(err)
	line := len(values)
	switch args[0] {
	case "-n":
		need(ts, args, 2)
		check(ts, numbered(ts, values, args[1]), args[2:])
		return
	case "-line":
		need(ts, args, 2)
		line, args = number(ts, args[1]), args[2:]
	}
	if line < 1 || line > len(values) {
		ts.Fatalf("stdout holds %d JSON values", len(values))
	}
	check(ts, values[line-1], args)
}

func numbered(ts *testscript.TestScript, steps []any, n string) any {
	for _, step := range steps {
		if got, _ := field(step, "n"); got == n {
			return step
		}
	}
	ts.Fatalf("there is no step %s among:\n%s", n, summarize(steps))
	return nil
}

func storedSteps(ts *testscript.TestScript, session string) []any {
	steps, err := decodeAll(ts.ReadFile(filepath.Join(ts.Getenv("STORE"), "sessions", cmp.Or(session, ts.Getenv("SESSION")), "steps.jsonl")))
	ts.Check(err)
	return steps
}

func checkStep(ts *testscript.TestScript, args []string) {
	session, n, ok := strings.Cut(args[0], ":")
	if !ok {
		session, n = "", args[0]
	}
	check(ts, numbered(ts, storedSteps(ts, session), n), args[1:])
}

func listSteps(ts *testscript.TestScript, args []string) {
	_, err := io.WriteString(ts.Stdout(), summarize(storedSteps(ts, strings.Join(args, ""))))
	ts.Check(err)
}

func summarize(steps []any) string {
	var lines strings.Builder
	for _, step := range steps {
		var words []string
		for _, path := range []string{"n", "kind", "tool", "status"} {
			if word, ok := field(step, path); ok {
				words = append(words, word)
			}
		}
		for i := 0; ; i++ {
			change, ok := field(step, fmt.Sprintf("files.%d.change", i))
			if !ok {
				break
			}
			path, _ := field(step, fmt.Sprintf("files.%d.path", i))
			words = append(words, change+":"+path)
		}
		if _, ok := field(step, "approximate"); ok {
			words = append(words, "approximate")
		}
		fmt.Fprintln(&lines, strings.Join(words, " "))
	}
	return lines.String()
}
