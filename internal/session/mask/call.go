package mask

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"timemachine/internal/base/secret"
	"timemachine/internal/base/shell"
	"timemachine/internal/session/timeline"
)

// Call is a step's input and result, masked.
type Call struct {
	Input  []timeline.Field
	Result string
}

// Call makes what a step wrote to a file or read from it as secret as the
// file. For an ignored .env, which no snapshot holds, nothing else can.
func (k *Known) Call(step *timeline.Step) Call {
	c := Call{Input: step.InputFields(), Result: step.Result}
	command, secrecy, writes := step.Command, callSecrecy(step), step.Action == timeline.Edit
	file := step.Target
	if len(step.Files) == 1 {
		file = step.Files[0].Name() // the target may be a link to it
	}
	fromFile := func(text string) string {
		if secrecy == Ordinary {
			return k.Quotation(file, secrecy.Mask(text))
		}
		return strings.Join(k.Learn(file, secrecy, text), "")
	}
	for i, f := range c.Input {
		// Which of a tool's fields hold the file's text is not known, so any may.
		isText := !slices.Contains(step.Paths, f.Text) && f.Text != command && f.Text != "true" && f.Text != "false"
		if isText && (writes || step.Action == timeline.Other && (secrecy > Ordinary || !namesSecretFile(f.Text))) {
			c.Input[i].Text = fromFile(f.Text)
			writes = writes || secrecy > Ordinary && strings.ContainsAny(f.Text, "=\n")
		} else {
			c.Input[i].Text = Line(Ordinary.Mask(f.Text))
		}
	}
	switch printed := printedSecrecy(command); {
	case command == "" && !writes && step.Status == timeline.OK:
		c.Result = fromFile(c.Result)
	case printed > Ordinary && step.Test == nil:
		c.Result = k.maskPrinted(printed, c.Result)
	case secrecy > Ordinary && step.Action != timeline.Shell:
		c.Result = maskAnswer(secrecy, c.Result, step.Status == timeline.OK)
	case secrecy > Ordinary || namesSecretFile(command):
		c.Result = maskSettings(Ordinary.Mask(c.Result))
	default:
		c.Result = Ordinary.Mask(c.Result)
	}
	c.Result = maskMatches(c.Result)
	return c
}

// Line masks a shell line or the like. If it names a secret file, every setting in it is hidden.
func Line(text string) string {
	if namesSecretFile(text) {
		return maskSettings(secret.Mask(text))
	}
	return secret.Mask(text)
}

// maskAnswer hides what a tool's answer quotes of a secret file, such as the lines around an edit.
// The first line is the tool's own if it names the file or tells of a failure.
func maskAnswer(secrecy Secrecy, answer string, ok bool) string {
	own, _, _ := strings.Cut(answer, "\n")
	if ok && !namesSecretFile(own) {
		own = ""
	}
	return maskSettings(Ordinary.Mask(own)) + secrecy.Mask(answer[len(own):])
}

// callSecrecy is that of the most secret file that a call names. A tool that no adapter knows may do so
// in any field, so each path or shell line in its input counts, and each file that it changed.
func callSecrecy(step *timeline.Step) (secrecy Secrecy) {
	names := slices.Clone(step.Paths)
	// A command of one word is a verb, such as "create", and no shell line.
	isLine := step.Command != "" && (step.Action == timeline.Shell || strings.ContainsFunc(step.Command, unicode.IsSpace))
	if !isLine && (step.Action == timeline.Other || len(names) == 0 && step.Action != timeline.Spawn) {
		for _, f := range step.Files {
			names = append(names, f.Name())
		}
		tokens := json.NewDecoder(bytes.NewReader(step.Input))
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			text, _ := token.(string)
			if step.Action == timeline.Read && text == step.Target || strings.Contains(text, "\n") {
				continue // what is searched for, or a file's text
			}
			if strings.ContainsAny(text, "./_") && !strings.ContainsFunc(path.Base(text), unicode.IsSpace) {
				names = append(names, text)
			}
			secrecy = max(secrecy, printedSecrecy(text))
		}
	}
	for _, name := range names {
		secrecy = max(secrecy, SecrecyOf(name))
	}
	return secrecy
}

// printedSecrecy is that of the most secret file that a shell line prints.
func printedSecrecy(line string) (secrecy Secrecy) {
	if wordSecrecy(line) == Ordinary {
		return Ordinary // which spares parsing nearly every line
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
			secrecy = max(secrecy, SecrecyOf(word))
		}
	}
	return secrecy
}

// maskPrinted hides whole lines, which may also be another command's. So it learns only from those that set something.
func (k *Known) maskPrinted(secrecy Secrecy, output string) string {
	for line := range strings.Lines(output) {
		if strings.Contains(line, "=") {
			k.Learn("", secrecy, line)
		}
	}
	return secrecy.Mask(output)
}

func wordSecrecy(line string) (secrecy Secrecy) {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`;&|<>()=", r) }) {
		secrecy = max(secrecy, SecrecyOf(word))
	}
	return secrecy
}

// namesSecretFile reports whether a shell line may read or write a secret file in any way, as in "echo A=b >> .env".
func namesSecretFile(line string) bool { return wordSecrecy(line) > Ordinary }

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
			if secrecy := SecrecyOf(line[:at[3]]); secrecy > Ordinary {
				line = line[:at[1]-1] + secrecy.Mask(line[at[1]-1:])
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
