package carry

import (
	"path"
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
)

// splits reports whether files of the language are taken apart. Others are carried whole.
func splits(language outline.Language) bool {
	return slices.Contains([]outline.Language{outline.Go, outline.JavaScript, outline.Python, outline.Rust}, language)
}

// name says what a statement is.
func (s *source) name(u *unit, attributes, tokens []outline.Token) {
	switch s.language {
	case outline.Go:
		u.nameGo(tokens)
	case outline.JavaScript:
		u.nameJavaScript(tokens)
	case outline.Python:
		u.namePython(attributes, tokens)
	case outline.Rust:
		u.nameRust(attributes, tokens)
	}
	if u.key == "" {
		u.key = spell(tokens)
	}
}

func (u *unit) define(k kind, binds ...string) {
	u.kind, u.binds, u.key = k, binds, strings.Join(binds, " ")
	if k == test {
		u.title = u.key
	}
}

func (u *unit) nameGo(tokens []outline.Token) {
	first, second := tokens[0], at(tokens, 1)
	switch {
	case first.Is("import") && second.Is("("):
		u.kind, u.key = group, "import"
	case first.Is("import"), u.parent.parent != nil:
		spec := tokens[len(tokens)-1]
		if u.kind, u.key = imported, spec.Text; len(tokens) > 1 && !tokens[len(tokens)-2].Is("import") {
			u.binds = slices.DeleteFunc(names(tokens), func(name string) bool { return name == "_" })
		} else {
			u.binds = []string{goPackage(spec.Text)}
		}
	case first.Is("func") && second.Is("("):
		receiver := before(tokens, ")")
		method := at(tokens, len(receiver)+1).Text
		owner := names(before(receiver, "["))
		u.define(definition, owner[max(len(owner)-1, 0):]...)
		if u.key += "." + method; strings.HasPrefix(method, "Test") {
			u.kind, u.title, u.binds = test, method, nil
		}
	case first.Is("func") && isOneOf(second, "init TestMain"):
		u.key = second.Text
	case first.Is("func") && slices.ContainsFunc([]string{"Test", "Example", "Fuzz", "Benchmark"}, func(p string) bool { return strings.HasPrefix(second.Text, p) }):
		u.define(test, second.Text)
	case isOneOf(first, "var const type") && second.Is("("):
		u.define(definition, names(slices.DeleteFunc(slices.Clone(tokens[2:]), func(t outline.Token) bool { return t.Indent != at(tokens, 2).Indent }))...)
	case isOneOf(first, "func var const type"):
		binds := []string{second.Text}
		for i := 2; at(tokens, i).Is(","); i += 2 {
			binds = append(binds, at(tokens, i+1).Text)
		}
		u.define(definition, binds...)
	}
}

// goPackage is the name that an import path usually gives.
func goPackage(importPath string) string {
	name := path.Base(importPath)
	if len(name) > 1 && strings.TrimRight(name, "0123456789") == "v" {
		name = path.Base(path.Dir(importPath))
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return name
}

func (u *unit) nameJavaScript(tokens []outline.Token) {
	whole := tokens
	for len(tokens) > 1 && isOneOf(tokens[0], "export default async await declare abstract") {
		tokens = tokens[1:]
	}
	first, callee := tokens[0], before(tokens, "(")
	switch {
	case first.Is("import") && !at(tokens, 1).Is("("):
		u.kind, u.binds = imported, bound(before(tokens[1:], "from ="))
	case isOneOf(first, "const let var"):
		left := before(tokens[1:], "= ;")
		if !isOneOf(at(left, 0), "{ [") {
			left = before(left, ":")
		}
		if u.define(definition, bound(left)...); isOneOf(at(tokens, len(before(tokens, "="))+1), "require await") && index(tokens, "require import") >= 0 {
			u.kind = imported
		}
	case isOneOf(first, "function class interface type enum"):
		u.define(definition, names(tokens[1:min(3, len(tokens))])...)
		u.define(definition, u.binds[:min(1, len(u.binds))]...)
	case index(callee, "before after beforeEach afterEach beforeAll afterAll") >= 0:
		u.key = spell(callee)
	default:
		for i, t := range whole {
			// require('node:test')(…) is a test as well.
			calls := isOneOf(t, "test it describe suite context specify") && (!at(whole, i-1).Is(".") || isOneOf(at(whole, i-2), "t Deno")) || t.Text == "node:test"
			if calls && isOneOf(at(whole, i+1), "( . )") {
				u.kind, u.title = test, titleAfter(whole[i+1:])
				if u.key = "test " + u.title; i == 0 && index(callee, "describe suite context") >= 0 {
					u.kind = group
				} else if i == 0 && holdsSubtest(whole[1:]) {
					u.kind, u.hasSubtests = group, true
				}
				return
			}
		}
	}
}

// holdsSubtest reports whether a test's body calls t.test(…).
func holdsSubtest(tokens []outline.Token) bool {
	for i, t := range tokens {
		if t.Is("t") && at(tokens, i+1).Is(".") && at(tokens, i+2).Is("test") {
			return true
		}
	}
	return false
}

// titleAfter finds the title in .each([…])('title', …). One that is computed is a pattern that fits any name.
func titleAfter(tokens []outline.Token) string {
	depth := 0
	for i, t := range tokens {
		if depth = max(depth+nesting(t), 0); depth == 1 && t.Is("(") && !isOneOf(at(tokens, i-1), "each for skipIf runIf") {
			if title := at(tokens, i+1); title.Kind == outline.Text && isOneOf(at(tokens, i+2), ", )") {
				return title.Text
			}
			break
		}
	}
	return anyTitle
}

// bound lists the names that a list such as {a, b as c, d: e} brings in.
func bound(tokens []outline.Token) (list []string) {
	for i, t := range tokens {
		if next := at(tokens, i+1); !isOneOf(next, "as :") {
			list = append(list, names([]outline.Token{t})...)
		}
	}
	return list
}

func (u *unit) namePython(attributes, tokens []outline.Token) {
	if tokens[0].Is("async") && len(tokens) > 1 {
		tokens = tokens[1:]
	}
	first, name := tokens[0], at(tokens, 1).Text
	lower := strings.ToLower(name)
	switch {
	case first.Is("from") && name != "__future__":
		u.kind, u.binds = imported, bound(tokens[len(before(tokens, "import")):])
	case first.Is("import"):
		u.kind = imported
		for i := range tokens {
			if at(tokens, i-1).Is("as") || isOneOf(at(tokens, i-1), "import ,") && !at(tokens, i+1).Is("as") {
				u.binds = append(u.binds, tokens[i].Text)
			}
		}
	case first.Is("class"):
		u.define(group, name)
	case !first.Is("def"):
		if first.Kind == outline.Name && !outline.IsKeyword(first.Text) && isOneOf(at(tokens, 1), "= : ,") && has(tokens, "=") {
			if u.define(definition, names(before(tokens, "= :"))...); first.Is("pytestmark") || u.parent.parent != nil {
				u.kind = setup
			}
		}
	case strings.HasPrefix(name, "test") && !has(attributes, "fixture"):
		u.define(test, name)
	case has(attributes, "autouse"), strings.Contains(lower, "setup"), strings.Contains(lower, "teardown"), strings.HasPrefix(name, "pytest_"), strings.HasPrefix(name, "__"):
		u.define(setup, name)
	default:
		u.define(definition, name)
	}
}

func (u *unit) nameRust(attributes, tokens []outline.Token) {
	i := index(before(tokens, "{ ="), "use fn mod struct enum trait type static impl macro_rules")
	if i < 0 {
		i = index(before(tokens, "{ ="), "const")
	}
	if i < 0 {
		return
	}
	rest := names(tokens[i+1:])
	switch word := tokens[i].Text; {
	case word == "use":
		u.kind, u.binds = imported, bound(tokens[i+1:])
	case word == "impl":
		u.define(definition, names(before(tokens, "{"))...)
		u.key = spell(before(tokens, "{"))
	case len(rest) == 0:
	case word == "mod" && has(tokens, "{"):
		u.define(group, rest[0])
	case word == "fn" && index(attributes, "test rstest test_case") >= 0 && !has(attributes, "cfg"):
		u.define(test, rest[0])
	default:
		u.define(definition, rest[0])
	}
}
