package outline

import (
	"slices"
	"sort"
	"strings"
)

// File is the outline of one file.
type File struct {
	Path     string
	Language Language
	Tokens   []Token
	// Definitions begins with the file's top level, which has no name.
	Definitions []*Definition
	Imports     []Import

	owners []*Definition // of each token
}

// Definition is a function, type, constant or test.
type Definition struct {
	File *File
	// Name is a test's title where tests have no names.
	Name string
	// Receiver is the type of a method that is written outside it.
	Receiver string
	Parent   *Definition
	// First and Last are lines.
	First, Last int
	Test        bool
	// Class says that definitions inside it are its members.
	Class bool
	// Tokens leaves out those of the definitions inside it.
	Tokens []Token

	indent int32
}

// Parse outlines the contents of the file at path.
func Parse(path string, data []byte) *File {
	f := &File{Path: path, Language: LanguageOf(path)}
	f.Tokens = tokenize(f.Language, string(data))
	f.owners = make([]*Definition, 0, len(f.Tokens))
	open := &Definition{File: f, First: 1, Class: true, indent: -1}
	f.Definitions = []*Definition{open}
	group := false // inside Go's var ( … )
	for start, end := 0, 0; start < len(f.Tokens); start = end {
		for end = start + 1; end < len(f.Tokens) && f.Tokens[end].Indent < 0; {
			end++
		}
		line := f.Tokens[start:end]
		first := line[0]
		closes := first.Kind == Mark && strings.ContainsAny(first.Text, ")]}{") || first.Is("end") || first.Is("where") ||
			f.Language == Go && len(line) == 2 && line[1].Is(":")
		for open.Parent != nil && (first.Indent < open.indent || first.Indent == open.indent && !closes) {
			open = open.Parent
		}
		if f.Language == Go && first.Indent == 0 {
			group = len(line) == 2 && line[1].Is("(") && !first.Is("import")
		}
		if d := f.define(line, open, group); d.Name != "" {
			d.File, d.Parent, d.First, d.indent = f, open, first.Line, first.Indent
			d.Test = d.Test || f.Language == Rust && start > 1 && f.Tokens[start-1].Is("]") && f.Tokens[start-2].Is("test")
			open = &d
			f.Definitions = append(f.Definitions, open)
		}
		open.Tokens = append(open.Tokens, line...)
		open.Last = line[len(line)-1].Line
		for range line {
			f.owners = append(f.owners, open)
		}
	}
	for _, d := range slices.Backward(f.Definitions[1:]) {
		d.Parent.Last = max(d.Parent.Last, d.Last)
	}
	f.Imports = imports(f.Language, f.Tokens)
	return f
}

// Signature returns the tokens that say how a function is called: those before its body. Other definitions have none.
func (d *Definition) Signature() []Token {
	depth, called := 0, false
	for i, t := range d.Tokens {
		switch {
		case depth == 0 && (i > 0 && t.Indent >= 0 || t.Is("{") || called && t.Is("=") || t.Is(":") && d.File.Language == Python):
			if !called {
				return nil
			}
			return d.Tokens[:i]
		case t.Is("("):
			depth, called = depth+1, true
		case t.Is(")"):
			depth--
		}
	}
	return nil
}

func (f *File) search(line int) int {
	return sort.Search(len(f.Tokens), func(i int) bool { return f.Tokens[i].Line >= line })
}

// At returns the innermost definition that holds a line.
func (f *File) At(line int) *Definition {
	i := f.search(line+1) - 1
	if i < 0 {
		return f.Definitions[0]
	}
	return f.owners[i]
}

// Between returns the tokens on the lines first to last. A string that runs
// into them from an earlier line is among them.
func (f *File) Between(first, last int) []Token {
	from, to := f.search(first), f.search(last+1)
	if from > 0 && f.Tokens[from-1].Line+strings.Count(f.Tokens[from-1].Text, "\n") >= first {
		from--
	}
	return f.Tokens[from:to]
}

// define returns what a line begins to define; it has no name if that is nothing.
func (f *File) define(line []Token, in *Definition, group bool) Definition {
	var d Definition
	switch {
	case f.Language == Go:
		d = defineGo(line, group && in.Parent == nil)
	case f.Language.IsCode():
		d = defineAny(line, in, f.Language)
	}
	if f.Language != JavaScript && f.Language != Rust && !d.Class && strings.HasPrefix(strings.ToLower(d.Name), "test") {
		d.Test = IsTest(f.Path) && slices.ContainsFunc(line, func(t Token) bool { return t.Is("(") }) && !at(line, 0).Is("var")
	}
	return d
}

// at is tokens[i], or a token that matches nothing.
func at(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return Token{}
	}
	return tokens[i]
}

func index(tokens []Token, text string) int {
	return slices.IndexFunc(tokens, func(t Token) bool { return t.Is(text) })
}

func named(t Token) Definition {
	if t.Kind != Name {
		return Definition{}
	}
	return Definition{Name: t.Text}
}

func defineGo(line []Token, inGroup bool) Definition {
	switch first := line[0]; {
	case inGroup && first.Indent > 0:
		return named(first)
	case first.Indent > 0:
	case first.Is("func") && at(line, 1).Is("("):
		end := index(line, ")")
		d := named(at(line, end+1))
		if generic := index(line[:end+1], "["); generic > 0 {
			end = generic
		}
		d.Receiver = at(line, end-1).Text
		return d
	case first.Is("func"), first.Is("type"), first.Is("var"), first.Is("const"):
		return named(at(line, 1))
	}
	return Definition{}
}

func defineAny(line []Token, in *Definition, language Language) Definition {
	if title := slices.IndexFunc(line[:min(len(line), 5)], func(t Token) bool { return t.Kind == Text }); title > 0 && line[0].Kind == Name {
		switch word := line[0].Text; {
		case word == "describe", word == "context", word == "suite":
			return Definition{Name: line[title].Text}
		case word == "it", word == "test", word == "t" && at(line, 2).Is("test"):
			return Definition{Name: line[title].Text, Test: true}
		}
	}
	for i, t := range line {
		if t.Kind != Name {
			if language == Rust && strings.ContainsAny(t.Text, "()") { // pub(crate)
				continue
			}
			break
		}
		d := named(at(line, i+1))
		switch t.Text {
		case "def", "fn", "fun", "func", "function", "sub":
			if d.Name != "" {
				return d
			}
		case "class", "struct", "enum", "trait", "interface", "mod", "impl", "module":
			if d.Name != "" {
				d.Class = true
				return d
			}
		}
	}
	return defineByShape(line, in, language)
}

// defineByShape finds definitions without a keyword: a.b = …, b: function, b(…) {.
func defineByShape(line []Token, in *Definition, language Language) Definition {
	i := slices.IndexFunc(line, func(t Token) bool { return t.Kind != Name && !t.Is(".") && !t.Is("*") && !t.Is("#") })
	name := at(line, i-1)
	if name.Kind != Name || IsKeyword(name.Text) || line[0].Is(".") || line[0].Is("import") || index(line, "require") >= 0 {
		return Definition{}
	}
	opens := line[len(line)-1].Is("{")
	switch mark, next := line[i], at(line, i+1); {
	case mark.Is("=") && !next.Is("="), mark.Is(":") && !next.Is(":"):
		isFunction := next.Is("function") || next.Is("async") || next.Is("(") && opens && at(line, len(line)-2).Is(">")
		if isFunction || in.Class && (language != Python || i == 1) {
			d := named(name)
			if at(line, i-3).Is("prototype") {
				d.Receiver = at(line, i-5).Text
			}
			return d
		}
	case mark.Is("(") && language != Python && language != Rust && index(line[:i], ".") < 0 && !IsKeyword(line[0].Text) || line[0].Is("async") || line[0].Is("static") || line[0].Is("void"):
		if in.Class && (in.Parent != nil || language == Braces) || opens && at(line, len(line)-2).Is(")") && index(line, "function") < 0 {
			return named(name)
		}
	}
	return Definition{}
}
