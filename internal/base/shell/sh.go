package shell

import "strings"

// QuoteForSh writes a word for a script that any sh may run, where Join's bash
// escapes would not do. Control characters stay as they are, so it is not for a terminal.
func QuoteForSh(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
