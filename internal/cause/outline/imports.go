package outline

import (
	"slices"
	"strings"
)

// Import is a file's reference to another module.
type Import struct {
	// Module has slashes between its parts in every language, and begins with a dot if relative.
	Module string
	// Names are those that the statement brings in.
	Names []string
	Line  int
}

// maxStatement bounds, in tokens, the search for an import's other end.
const maxStatement = 400

func imports(language Language, tokens []Token) (found []Import) {
	for i, t := range tokens {
		if t.Kind != Name {
			continue
		}
		rest := tokens[i+1 : min(len(tokens), i+maxStatement)]
		switch {
		case language == Go && t.Is("import"):
			found = append(found, goImports(tokens[i+1:])...)
		case language == Python && t.Indent >= 0 && (t.Is("import") || t.Is("from")):
			found = append(found, pythonImports(t, rest)...)
		case language == JavaScript || language == Script:
			if !t.Is("from") && !t.Is("import") && !strings.HasPrefix(t.Text, "require") {
				continue
			}
			module := at(rest, 0)
			if module.Is("(") {
				module = at(rest, 1)
			}
			if module.Kind == Text {
				found = append(found, Import{module.Text, boundBefore(tokens[max(0, i-maxStatement) : i+1]), t.Line})
			}
		}
	}
	return found
}

func names(tokens []Token) (list []string) {
	for _, t := range tokens {
		if t.Kind == Name && !IsKeyword(t.Text) {
			list = append(list, t.Text)
		}
	}
	return list
}

// boundBefore lists the names from the start of the last statement on.
func boundBefore(tokens []Token) []string {
	depth := 0
	for i, t := range slices.Backward(tokens) {
		if t.Is("}") {
			depth++
		} else if t.Is("{") {
			depth--
		}
		if t.Indent >= 0 && depth <= 0 {
			return names(tokens[i:])
		}
	}
	return nil
}

func goImports(rest []Token) (found []Import) {
	for i, t := range rest {
		if t.Is(")") || t.Is("import") {
			break
		}
		if t.Kind != Text {
			continue
		}
		name := t.Text[strings.LastIndex(t.Text, "/")+1:]
		if alias := at(rest, i-1); alias.Kind == Name {
			name = alias.Text
		}
		if found = append(found, Import{t.Text, []string{name}, t.Line}); !rest[0].Is("(") {
			break
		}
	}
	return found
}

func pythonImports(keyword Token, rest []Token) (found []Import) {
	depth := 0
	for i, t := range rest {
		if t.Indent >= 0 && depth == 0 {
			rest = rest[:i]
			break
		} else if t.Is("(") {
			depth++
		} else if t.Is(")") {
			depth--
		}
	}
	if keyword.Is("import") {
		for len(rest) > 0 {
			one := rest
			if rest = nil; index(one, ",") >= 0 {
				one, rest = one[:index(one, ",")], one[index(one, ",")+1:]
			}
			found = append(found, Import{dotted(one), names(one), keyword.Line})
		}
		return found
	}
	split := index(rest, "import")
	if split < 0 {
		return nil
	}
	module, bound := dotted(rest[:split]), names(rest[split:])
	found = append(found, Import{module, bound, keyword.Line})
	for _, name := range bound { // each may be a module itself
		found = append(found, Import{module + "/" + name, []string{name}, keyword.Line})
	}
	return found
}

// dotted turns ..a.b into ./../a/b.
func dotted(tokens []Token) string {
	var parts []string
	leading := true
	for i, t := range tokens {
		switch {
		case t.Is("as"):
			return strings.Join(parts, "/")
		case t.Kind == Name:
			parts, leading = append(parts, t.Text), false
		case i == 0:
			parts = append(parts, ".")
		case leading:
			parts = append(parts, "..")
		}
	}
	return strings.Join(parts, "/")
}
