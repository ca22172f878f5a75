package nodecode

import (
	"strings"
	"unicode"
)

// form reads the only Lisp that can be understood without running it: one call, all of whose
// arguments are strings, keywords, or ($ "name") for one of the eval's named texts.
type form struct {
	rest  string
	named map[string]string
}

// plainCall returns the function's name and then its arguments, or nothing for any other code.
func plainCall(code string, named map[string]string) []string {
	f := form{code, named}
	if !f.take("(") {
		return nil
	}
	call := []string{f.symbol()}
	for !f.take(")") {
		argument, ok := f.argument()
		if !ok {
			return nil
		}
		call = append(call, argument)
	}
	if f.skip(); f.rest != "" {
		return nil
	}
	return call
}

// skip passes over white space and comments.
func (f *form) skip() {
	for {
		if f.rest = strings.TrimLeftFunc(f.rest, unicode.IsSpace); !strings.HasPrefix(f.rest, ";") {
			return
		}
		_, f.rest, _ = strings.Cut(f.rest, "\n")
	}
}

func (f *form) take(token string) (found bool) {
	f.skip()
	f.rest, found = strings.CutPrefix(f.rest, token)
	return found
}

func (f *form) symbol() string {
	end := max(0, strings.IndexFunc(f.rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`()";`, r) }))
	name := strings.ToLower(f.rest[:end])
	f.rest = f.rest[end:]
	return name
}

func (f *form) argument() (string, bool) {
	switch {
	case f.take(":"):
		return ":" + f.symbol(), true
	case f.take("($"):
		name, ok := f.text()
		text, known := f.named[name]
		return text, ok && known && f.take(")")
	}
	return f.text()
}

// text reads a string, in which a backslash stands for the character after it.
func (f *form) text() (string, bool) {
	if !f.take(`"`) {
		return "", false
	}
	var text strings.Builder
	for i := 0; i < len(f.rest); i++ {
		if f.rest[i] == '"' {
			f.rest = f.rest[i+1:]
			return text.String(), true
		}
		if f.rest[i] == '\\' && i+1 < len(f.rest) {
			i++
		}
		text.WriteByte(f.rest[i])
	}
	return "", false
}
