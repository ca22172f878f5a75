// Package outline reads just enough of a source file to say what it defines,
// which names each definition uses and what it imports. It goes by tokens and
// indentation, so it also reads files that do not compile.
package outline

import (
	"path"
	"strings"
)

// Language is a family of files that are read alike.
type Language int

// The languages. Those from Go on are code.
const (
	Data Language = iota
	Prose
	Config
	Go
	JavaScript
	Python
	Rust
	// Braces is any other language with C's comments, and Script any with the shell's.
	Braces
	Script
)

// IsCode reports whether files of the language define things.
func (l Language) IsCode() bool { return l >= Go }

// LanguageOf goes by the file's name.
func LanguageOf(file string) Language {
	name := strings.ToLower(path.Base(file))
	switch strings.TrimPrefix(path.Ext(name), ".") {
	case "go":
		return Go
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte":
		return JavaScript
	case "py", "pyi":
		return Python
	case "rs":
		return Rust
	case "c", "h", "cc", "cpp", "cxx", "hpp", "m", "java", "kt", "scala", "groovy", "cs", "swift", "php", "dart", "zig":
		return Braces
	case "rb", "sh", "bash", "bats", "pl", "pm", "ex", "exs", "r", "jl":
		return Script
	case "yaml", "yml", "toml", "ini", "cfg", "conf", "env", "properties":
		return Config
	case "md", "markdown", "mdx", "rst", "adoc":
		return Prose
	}
	switch Stem(name) {
	case "readme", "license", "changelog", "changes", "notice", "authors", "contributing", "todo", "notes":
		return Prose
	}
	return Data
}

// Stem is a file's name up to its first dot.
func Stem(file string) string {
	stem, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file), "."), ".")
	return stem
}

// IsTest reports whether a file is code that, by its name or folder, holds tests.
func IsTest(file string) bool {
	language, name := LanguageOf(file), path.Base(file)
	if language == Go || !language.IsCode() {
		return strings.HasSuffix(name, "_test.go")
	}
	for _, folder := range []string{"/test/", "/tests/", "/__tests__/", "/spec/"} {
		if strings.Contains("/"+file, folder) {
			return true
		}
	}
	stem := Stem(name)
	return strings.Contains(name, ".test.") || strings.Contains(name, ".spec.") || stem == "test" || stem == "tests" || Subject(file) != stem
}

// Subject is the stem of the file that a test file is named after.
func Subject(file string) string {
	stem := strings.TrimPrefix(strings.TrimPrefix(Stem(file), "test_"), "test-")
	for _, suffix := range []string{"_test", "-test", "_spec", "Test", "Tests", "Spec"} {
		stem = strings.TrimSuffix(stem, suffix)
	}
	return stem
}

// IsKeyword reports whether a word belongs to one of the languages rather than to a program.
func IsKeyword(word string) bool {
	switch word {
	case "and", "as", "async", "await", "break", "case", "catch", "class", "const", "continue", "def", "default", "defer",
		"do", "elif", "else", "enum", "except", "export", "exports", "extends", "false", "False", "finally", "fn", "for", "from",
		"func", "function", "if", "impl", "import", "in", "instanceof", "interface", "is", "let", "module", "mut", "new", "nil",
		"None", "not", "null", "of", "or", "package", "pub", "raise", "range", "require", "return", "self", "static", "struct",
		"switch", "this", "throw", "true", "True", "try", "type", "typeof", "undefined", "var", "void", "while", "with", "yield":
		return true
	}
	return false
}

// IsLock reports whether a file pins the versions of a project's dependencies.
func IsLock(file string) bool {
	name := path.Base(file)
	switch name {
	case "go.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "Package.resolved":
		return true
	}
	switch Stem(name) {
	case "yarn", "bun", "deno", "Cargo", "Gemfile", "Pipfile", "poetry", "uv", "pdm", "pixi", "composer", "mix", "pubspec", "Podfile", "flake", "gradle":
		return strings.HasPrefix(path.Ext(name), ".lock")
	}
	return false
}
