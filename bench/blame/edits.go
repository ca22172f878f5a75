//go:build bench

package main

import (
	"regexp"
	"strconv"
	"strings"

	"timemachine/bench/try"
)

// edit replaces the bytes Old, at Offset in the published file, with New.
type edit struct {
	Path   string `json:"path"`
	Kind   string `json:"kind"`
	Line   int    `json:"line"`
	Offset int    `json:"offset"`
	Old    string `json:"old"`
	New    string `json:"new"`
}

const renamed = "rename"

// replace makes the edit that puts with in place of text[from:to], widened to whole lines.
func replace(path, kind, text string, from, to int, with string) edit {
	start := strings.LastIndexByte(text[:from], '\n') + 1
	rest, _, _ := strings.Cut(text[to:], "\n")
	return edit{
		Path: path, Kind: kind, Line: strings.Count(text[:from], "\n") + 1, Offset: start,
		Old: text[start:to] + rest, New: text[start:from] + with + rest,
	}
}

func (e edit) apply(text string) string { return text[:e.Offset] + e.New + text[e.Offset+len(e.Old):] }

// prose matches comments, strings and JavaScript's regular expressions.
var prose = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`" + `|/(?:\\.|[^/\\\n* =])(?:\\.|[^/\\\n])*/`)

// code blanks all but the code, and keeps every offset.
func code(text string) string {
	return prose.ReplaceAllStringFunc(text, func(s string) string {
		blank := []byte(s)
		for i, c := range blank {
			if c != '\n' {
				blank[i] = '#'
			}
		}
		return string(blank)
	})
}

var swaps = map[string]string{
	"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": "<=", "<=": "<", ">": ">=", ">=": ">",
	"&&": "||", "||": "&&", "+": "-", "-": "+", "*": "/", "+=": "-=", "-=": "+=", "<<": ">>", ">>": "<<", "&": "|", "|": "&",
	"true": "false", "false": "true",
}

// mutation rewrites the first group of its pattern. An empty result means no edit.
type mutation struct {
	kind    string
	pattern *regexp.Regexp
	rewrite func(string) string
}

var mutations = []mutation{
	{"operator", regexp.MustCompile(` ([-+*&|<>=!]+) `), func(s string) string { return swaps[s] }},
	{"constant", regexp.MustCompile(`[^\w.](0|[1-9]\d{0,8})[^\w.]`), func(s string) string { return strconv.Itoa(try.Get(strconv.Atoi(s)) + 1) }},
	{"constant", regexp.MustCompile(`[=:,] (true|false)\b`), func(s string) string { return swaps[s] }},
	{"condition", regexp.MustCompile(`\bif ([^(;\n][^;\n]*) \{\n`), negate},
	{"condition", regexp.MustCompile(`\bif \(([^;\n]+)\)(?: \{)?\n`), negate},
	{"return", regexp.MustCompile(`\breturn (true|false)\b`), func(s string) string { return swaps[s] }},
	{"return", regexp.MustCompile(`\breturn (?:[^\n(]*, )?(err)\n`), func(string) string { return "nil" }},
}

func negate(condition string) string { return "!(" + condition + ")" }

// mutants lists the small changes of behaviour that can be made to a file.
func mutants(path, text string) (edits []edit) {
	blanked := code(text)
	for _, m := range mutations {
		for _, at := range m.pattern.FindAllStringSubmatchIndex(blanked, -1) {
			if with := m.rewrite(text[at[2]:at[3]]); with != "" {
				edits = append(edits, replace(path, m.kind, text, at[2], at[3], with))
			}
		}
	}
	return edits
}

var local = regexp.MustCompile(`(?m)^[ \t]+(?:(?:const|let|var) (\w+) =|(\w+) :=)`)

// renames lists new names for a file's local variables.
func renames(path, text string) (edits []edit) {
	blanked := code(text)
	for _, at := range local.FindAllStringSubmatchIndex(blanked, -1) {
		from, to := max(at[2], at[4]), max(at[3], at[5])
		name, end := text[from:to], blockEnd(blanked, from)
		scope := blanked[from:end]
		// In {name}, {name: 1} or `${name}` it may be more than a variable.
		if regexp.MustCompile(`(?m)\b` + name + `(:[^=]| \})|\{ ?` + name + `[,}]|^\s*` + name + `,?$|\$\{[^}]*\b` + name + `\b`).MatchString(text[from:end]) {
			continue
		}
		var with strings.Builder
		done := from
		for _, use := range regexp.MustCompile(`\b`+name+`\b`).FindAllStringIndex(scope, -1) {
			if before := blanked[:from+use[0]]; strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...") {
				continue
			}
			with.WriteString(text[done:from+use[0]] + "cur" + strings.ToUpper(name[:1]) + name[1:])
			done = from + use[1]
		}
		edits = append(edits, replace(path, renamed, text, from, done, with.String()))
	}
	return edits
}

// blockEnd finds the brace that closes the block around from.
func blockEnd(blanked string, from int) int {
	depth := 0
	for i := from; i < len(blanked); i++ {
		switch blanked[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(blanked)
}
