package linediff

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SameButLayout reports whether two texts differ only as a formatter makes them: in white
// space, quotes, commas, semicolons, parentheses and the order of imports.
func SameButLayout(a, b []byte) bool {
	return !IsBinary(a) && !IsBinary(b) && bytes.Equal(tokens(a), tokens(b))
}

// tokens keeps words apart, since to join two is an edit.
func tokens(text []byte) []byte {
	var out []byte
	var imports [][]byte
	for line := range bytes.Lines(text) {
		var kept []byte
		inWord := false
		for _, c := range line {
			word := c >= utf8.RuneSelf || c == '_' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
			if word && !inWord {
				kept = append(kept, ' ')
			}
			if inWord = word; strings.IndexByte(" \t\r\n'\",;()", c) < 0 {
				kept = append(kept, c)
			}
		}
		if isImport(bytes.TrimSpace(line)) {
			imports = append(imports, kept)
			continue
		}
		if len(kept) > 0 {
			slices.SortFunc(imports, bytes.Compare)
			out, imports = append(append(out, bytes.Join(imports, nil)...), kept...), nil
		}
	}
	slices.SortFunc(imports, bytes.Compare)
	return append(out, bytes.Join(imports, nil)...)
}

// isImport takes a line that is only a quoted word for one of a Go import block.
func isImport(line []byte) bool {
	first, rest, _ := bytes.Cut(line, []byte(" "))
	quoted := func(word []byte) bool {
		return len(word) > 2 && word[0] == '"' && bytes.IndexAny(word[1:], "\" ") == len(word)-2
	}
	switch string(first) {
	case "import", "from", "use", "#include":
		return !bytes.HasSuffix(line, []byte("(")) && !bytes.HasSuffix(line, []byte("{"))
	}
	return quoted(line) || quoted(rest) && string(first) != "return"
}
