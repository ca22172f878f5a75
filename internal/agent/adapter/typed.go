package adapter

import (
	"strings"
	"unicode"

	"timemachine/internal/session/event"
)

// Typed gives the kind and text of the event for what a person typed: a Command for /tm or /chronos, and else a Prompt.
func Typed(prompt string) (event.Kind, string) {
	line := strings.TrimSpace(prompt)
	name := line
	if i := strings.IndexFunc(line, unicode.IsSpace); i >= 0 {
		name = line[:i]
	}
	switch name {
	case "/tm":
		return event.Command, strings.TrimSpace(line[len(name):])
	case "/chronos":
		return event.Command, line[1:]
	}
	return event.Prompt, prompt
}
