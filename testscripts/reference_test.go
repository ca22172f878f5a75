package testscripts

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/ui/verbs"
)

const referencePath = "../docs/commands.md"

var updateReference = flag.Bool("update", false, "rewrite the usage blocks of docs/commands.md")

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Each verb's section of the reference opens with a block made from its grammar.
func TestReferenceFollowsTheGrammars(t *testing.T) {
	g, page := wholeGrammar(t), readText(t, referencePath)
	blocks := map[string]string{"## Flags for every verb": verbs.FlagTable(g.Common)}
	for _, command := range g.Commands {
		blocks["### tm "+command.Name] = command.Usage() + "\n" + command.WordTable()
	}
	for heading, block := range blocks {
		old := regexp.MustCompile("(?ms)^" + heading + "\n\n(```text\n.*?^```\n\n?)?").FindString(page)
		want := heading + "\n\n```text\n" + block + "```\n\n"
		switch {
		case old == "":
			t.Errorf("docs/commands.md has no section %q", heading)
		case *updateReference:
			page = strings.Replace(page, old, want, 1)
		case old != want:
			t.Errorf("docs/commands.md should have:\n%srun: go test ./testscripts -run TestReference -update", want)
		}
	}
	if *updateReference {
		if err := os.WriteFile(referencePath, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}

	// A flag that a verb's section names by itself is that verb's.
	for _, section := range strings.Split(page, "\n#") {
		flags := slices.Clone(g.Common)
		name, ofVerb := strings.CutPrefix(strings.SplitN(section, "\n", 2)[0], "## tm ")
		for _, command := range g.Commands {
			if !ofVerb || command.Name == name {
				flags = append(flags, command.Flags...)
			}
		}
		if _, ok := g.Find(name); ofVerb && !ok {
			t.Errorf("docs/commands.md has a section for %q, which is no verb", name)
		}
		for _, named := range regexp.MustCompile("`(--?[a-zA-Z][a-z-]*)").FindAllStringSubmatch(section, -1) {
			if _, ok := verbs.FindFlag(flags, named[1]); !ok {
				t.Errorf("docs/commands.md names %s under %q", named[1], name)
			}
		}
	}
}

// unknownWords returns the verbs and flags that a page's code gives to tm, and tm lacks.
func unknownWords(g verbs.Grammar, page string) (unknown []string) {
	code := regexp.MustCompile("(?s)```.*?```|`[^`]+`")
	call := regexp.MustCompile("(?m)(?:^ *|[`(/'\"]|[$|;&] +)tm ([^\n`|;&)#<>]*)")
	quoted := regexp.MustCompile(`'[^']*'|"[^"]*"`)
	for _, span := range code.FindAllString(page, -1) {
		if !strings.HasPrefix(span, "```") {
			span = strings.ReplaceAll(span, "\n", " ")
		}
		for _, match := range call.FindAllStringSubmatch(span, -1) {
			text, _, _ := strings.Cut(" "+match[1], "  ") // what follows a gap is a note
			text = strings.NewReplacer("[", "", "]", "", "'", "", `"`, "").Replace(quoted.ReplaceAllString(text, "X"))
			line := verbs.Parse(strings.Fields(text))
			command, ok := g.Find(line.Verb)
			// Not a verb in lower case: a placeholder, or the status line's "tm 12".
			if !ok && (line.Verb[0] < 'a' || line.Verb[0] > 'z' || line.Verb == "slash" || line.Verb == "expansion") {
				continue
			}
			if !ok {
				unknown = append(unknown, "tm "+line.Verb)
				continue
			}
			for _, word := range line.Args {
				if word == "--" {
					break
				}
				name := regexp.MustCompile(`^(--[a-z-]+|-[a-zA-Z])`).FindString(word)
				if _, ok := verbs.FindFlag(slices.Concat(command.Flags, g.Common), name); name != "" && !ok {
					unknown = append(unknown, "tm "+line.Verb+" "+name)
				}
			}
		}
	}
	return unknown
}

func TestDocsNameOnlyRealVerbsAndFlags(t *testing.T) {
	g := wholeGrammar(t)
	sample := "`tm log [--nope]`, `/tm rewind`, `tm run -- ls -l`\n```\n$ tm -C x log | tail -1 | tm show - --yes\n```"
	if got := strings.Join(unknownWords(g, sample), ", "); got != "tm log --nope, tm rewind, tm show --yes" {
		t.Fatalf("in the sample: %s", got)
	}
	for _, path := range allPages(t) {
		for _, word := range unknownWords(g, readText(t, path)) {
			t.Errorf("%s: there is no %s", path, word)
		}
	}
}
