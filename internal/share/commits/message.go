package commits

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/session/trailer"
)

// The trailers that end each message.
const (
	agentTrailer   = "Time-Machine-Agent: "
	sessionTrailer = "Time-Machine-Session: "
	stepsTrailer   = "Time-Machine-Steps: "
)

const maxSubject = 72

var trailerName = regexp.MustCompile(`(?i)time-machine-(agent|session|steps)`)

// word gives the commit at that place its message.
func (m *maker) word(c *Commit, place int) {
	text := ""
	if place < len(m.Messages) {
		text = strings.TrimSpace(strings.ReplaceAll(m.Messages[place], "\r\n", "\n"))
	}
	for _, turn := range c.Turns {
		text = cmp.Or(text, subject(m.Turns[turn].Prompt.Text))
	}
	if text == "" {
		if text = "Change " + c.Paths[0]; len(c.Paths) > 1 {
			text += " and " + words.Count(len(c.Paths)-1, "more file")
		}
		text = subject(words.Escape(text))
	}
	var agents []string
	for i := range m.steps {
		if _, held := slices.BinarySearch(c.Steps, m.steps[i].N); held {
			agents = append(agents, words.Escape(cmp.Or(m.steps[i].Host, "claude")))
		}
	}
	c.Subject, _, _ = strings.Cut(text, "\n")
	c.message = text + "\n\n" + agentTrailer + strings.Join(set(agents), ", ") + "\n" +
		sessionTrailer + m.History.Session.ID + "\n" + stepsTrailer + Ranges(c.Steps) + "\n"
}

// subject makes one short line of recorded text, which cannot pass for a trailer or an order to git rebase.
func subject(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	line = words.Escape(strings.Join(strings.Fields(strings.TrimLeft(line, "# ")), " "))
	line = trailerName.ReplaceAllString(line, "Time Machine $1")
	if first, rest, ok := strings.Cut(line, "! "); ok && slices.Contains([]string{"fixup", "squash", "amend"}, first) {
		line = first + " " + rest
	}
	if letters := []rune(line); len(letters) > maxSubject {
		line = string(letters[:maxSubject-1])
		if space := strings.LastIndexByte(line, ' '); space > len(line)/2 {
			line = line[:space]
		}
		line += "…"
	}
	return line
}

// Ranges writes ascending numbers as in 3-5,8.
func Ranges(numbers []int) string {
	var parts []string
	for i := 0; i < len(numbers); i++ {
		first := i
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		if part := strconv.Itoa(numbers[first]); i == first {
			parts = append(parts, part)
		} else {
			parts = append(parts, fmt.Sprint(part, "-", numbers[i]))
		}
	}
	return strings.Join(parts, ",")
}

// mentioned is what commits' trailers say of one session.
type mentioned []*trailer.Mention

func (all mentioned) has(n int) bool {
	return slices.ContainsFunc(all, func(m *trailer.Mention) bool { return m.Lists(n) })
}
