// Package shell reads, writes and runs shell command lines.
package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Join writes argv as one line that bash reads back as the same words. Plain
// words stay unquoted, and control characters are written as escapes.
func Join(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		// As the first word, these would be an assignment, a job or part of the grammar.
		if isPlain(word) && (i > 0 || !strings.ContainsAny(word, "=%") && !syntax.IsKeyword(word) && word != "elif") {
			words[i] = word
		} else {
			words[i] = quote(word)
		}
	}
	return strings.Join(words, " ")
}

func isPlain(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:,=+@%", r)
	})
}

func quote(word string) string {
	if utf8.ValidString(word) && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPrint(r) }) {
		if strings.Contains(word, "'") && !strings.ContainsAny(word, "\"$`\\!") {
			return `"` + word + `"`
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// Bytes and not \u escapes, which depend on the locale and need bash 4.2.
	quoted := []byte("$'")
	for len(word) > 0 {
		r, size := utf8.DecodeRuneInString(word)
		if named := strings.IndexRune("\n\t\r'\\", r); named >= 0 {
			quoted = append(quoted, '\\', `ntr'\`[named])
		} else if unicode.IsPrint(r) && r != utf8.RuneError {
			quoted = append(quoted, word[:size]...)
		} else {
			for i := range size {
				quoted = fmt.Appendf(quoted, `\%03o`, word[i])
			}
		}
		word = word[size:]
	}
	return string(quoted) + "'"
}

// Split cuts a typed line into words. Quotes and backslashes work as in a
// shell, but nothing is expanded and no other character is special.
func Split(line string) ([]string, error) {
	var (
		words  []string
		word   []byte
		inWord bool
		open   byte // the quote that is open, or 0
		opened int
	)
	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case c == '\\' && i+1 < len(line) && (open == 0 || open == '"' && strings.IndexByte("\"\\$`\n", line[i+1]) >= 0):
			if i++; line[i] != '\n' {
				word, inWord = append(word, line[i]), true
			}
		case open != 0 && c == open:
			open = 0
		case open == 0 && (c == '"' || c == '\''):
			open, opened, inWord = c, i, true
		case open == 0 && (c == ' ' || c == '\t' || c == '\n' || c == '\r'):
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
		default:
			word, inWord = append(word, c), true
		}
	}
	if open != 0 {
		return nil, fmt.Errorf(`the %c at character %d is never closed; close it, or type \%[1]c for the character itself`,
			open, utf8.RuneCountInString(line[:opened])+1)
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}

// QuoteForSh writes a word for a script that any sh may run, where Join's bash
// escapes would not do. Control characters stay as they are, so it is not for a terminal.
func QuoteForSh(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
