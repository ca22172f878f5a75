package report

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"timemachine/internal/base/secret"
	"timemachine/internal/base/shell"
	"timemachine/internal/session/mask"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/logview"
)

// call is a step's input and result, masked.
type call struct {
	input  []logview.Field
	result string
}

// maskCall makes what a call wrote to a file or read from it as secret as the
// file. For an ignored .env, which no snapshot holds, nothing else can.
func maskCall(known *mask.Known, step *timeline.Step) call {
	c := call{input: logview.InputFields(step.Input), result: step.Result}
	var command string
	var secrecy mask.Secrecy
	for _, f := range c.input {
		switch f.Name {
		case "file_path", "path":
			secrecy = max(secrecy, mask.SecrecyOf(f.Text))
		case "command":
			command = f.Text
		}
	}
	file := step.Target
	if len(step.Files) == 1 {
		file = step.Files[0].Name() // the target may be a link to it
	}
	fromFile := func(text string) string {
		if secrecy == mask.Ordinary {
			return known.Quotation(file, secrecy.Mask(text))
		}
		return strings.Join(known.Learn(file, secrecy, text), "")
	}
	writes := false
	for i, f := range c.input {
		switch {
		case slices.Contains([]string{"content", "old_string", "new_string", "edits"}, f.Name):
			c.input[i].Text, writes = fromFile(f.Text), true
		case f.Name == "command" && namesSecretFile(command):
			c.input[i].Text = maskSettings(mask.Ordinary.Mask(f.Text))
		default:
			c.input[i].Text = mask.Ordinary.Mask(f.Text)
		}
	}
	switch printed := printedSecrecy(command); {
	case command == "" && !writes && step.Status == timeline.OK:
		c.result = fromFile(c.result)
	case printed > mask.Ordinary && step.Test == nil:
		c.result = maskPrinted(known, printed, c.result)
	case secrecy > mask.Ordinary || namesSecretFile(command):
		c.result = maskSettings(mask.Ordinary.Mask(c.result))
	default:
		c.result = mask.Ordinary.Mask(c.result)
	}
	c.result = maskMatches(c.result)
	return c
}

// printedSecrecy is that of the most secret file that a shell line prints.
func printedSecrecy(line string) (secrecy mask.Secrecy) {
	if wordSecrecy(line) == mask.Ordinary {
		return mask.Ordinary // which spares parsing nearly every line
	}
	for _, command := range shell.Commands(line) {
		words := slices.DeleteFunc(slices.Clone(command.Words), func(word string) bool { return word == "sudo" || strings.HasPrefix(word, "-") })
		if len(words) == 0 || command.Stdout != "" && command.Stdout != shell.Expanded {
			continue
		}
		switch path.Base(words[0]) {
		case "cat", "head", "tail", "nl", "sort", "cut", "less", "more", "bat", "diff":
		case "grep", "rg", "sed", "awk":
			words = words[1:] // a pattern such as process.env names no file
		default:
			continue
		}
		for _, word := range words[min(1, len(words)):] {
			secrecy = max(secrecy, mask.SecrecyOf(word))
		}
	}
	return secrecy
}

// maskPrinted hides whole lines, which may also be another command's. So it learns only from those that set something.
func maskPrinted(known *mask.Known, secrecy mask.Secrecy, output string) string {
	for line := range strings.Lines(output) {
		if strings.Contains(line, "=") {
			known.Learn("", secrecy, line)
		}
	}
	return secrecy.Mask(output)
}

func wordSecrecy(line string) (secrecy mask.Secrecy) {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`;&|<>()=", r) }) {
		secrecy = max(secrecy, mask.SecrecyOf(word))
	}
	return secrecy
}

// namesSecretFile reports whether a shell line may read or write a secret file in any way, as in "echo A=b >> .env".
func namesSecretFile(line string) bool { return wordSecrecy(line) > mask.Ordinary }

var setting = sync.OnceValue(func() *regexp.Regexp {
	// In printf's text, \n ends one setting and begins the next.
	const name, quoted, bare = `((?:\b|\\n)[A-Z][A-Z0-9_]*=)`, `\\?"[^"\s][^"\n]*"|'[^'\s][^'\n]*'`, `[^\s"'$\\](?:[^\s"'\\]|\\[^n\s"'])*`
	return regexp.MustCompile(name + "(?:" + quoted + "|" + bare + ")")
})

// maskSettings hides the value of each NAME=value, and leaves the rest of the text.
func maskSettings(text string) string { return setting().ReplaceAllString(text, "${1}"+secret.Marker) }

// searchLine has a file, then perhaps a line's number, then that line.
var searchLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^\s:]+?)(?::(?:\d+:)?|-\d+-)[!-~]`) })

// maskMatches hides what a search found in secret files, though it named none.
func maskMatches(output string) string {
	var out strings.Builder
	for line := range strings.Lines(output) {
		if at := searchLine().FindStringSubmatchIndex(line); at != nil {
			if secrecy := mask.SecrecyOf(line[:at[3]]); secrecy > mask.Ordinary {
				line = line[:at[1]-1] + secrecy.Mask(line[at[1]-1:])
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
