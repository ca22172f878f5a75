package verbs

import (
	"fmt"
	"strings"

	"timemachine/internal/ui/term"
)

// Columns is the width that help fits.
const Columns = 80

// NewCommand begins a verb's description from its help text: paragraphs, then
// the line "Examples:" or "Example:", then an example a line. Two spaces set a
// note apart from its example.
func NewCommand(name, text string) Command {
	verb, _ := Find(name)
	command := Command{Name: name, Summary: verb.Summary}
	about, examples, _ := strings.Cut(strings.Replace(text, "Example:\n", "Examples:\n", 1), "Examples:\n")
	for paragraph := range strings.SplitSeq(about, "\n\n") {
		if strings.TrimSpace(paragraph) != "" {
			command.About = append(command.About, strings.Trim(paragraph, "\n"))
		}
	}
	for line := range strings.Lines(examples) {
		if line, note, _ := strings.Cut(strings.TrimSpace(line), "  "); line != "" {
			command.Examples = append(command.Examples, Example{line, strings.TrimSpace(note)})
		}
	}
	return command
}

// Help is what --help prints for a verb that also takes the common flags.
func (c Command) Help(common []Flag) string {
	sections := []string{"Usage: " + c.Usage() + "\n", wrap("", c.Summary+".")}
	for _, paragraph := range c.About {
		if strings.HasPrefix(paragraph, " ") {
			sections = append(sections, paragraph+"\n")
		} else {
			sections = append(sections, wrap("", paragraph))
		}
	}
	for _, section := range [][2]string{
		{"Arguments and flags", c.WordTable()},
		{"Examples", c.exampleTable()},
		{"Flags for every verb", FlagTable(common)},
	} {
		if section[1] != "" {
			sections = append(sections, section[0]+":\n"+section[1])
		}
	}
	return strings.Join(sections, "\n")
}

// WordTable explains the verb's own arguments and flags, one under the other.
func (c Command) WordTable() string {
	var rows [][2]string
	for _, arg := range c.Args {
		rows = append(rows, [2]string{arg.Placeholder, arg.Help})
	}
	return table(append(rows, flagRows(c.Flags)...))
}

// FlagTable explains flags, one under the other.
func FlagTable(flags []Flag) string { return table(flagRows(flags)) }

func flagRows(flags []Flag) [][2]string {
	var rows [][2]string
	for _, flag := range Shown(flags) {
		rows = append(rows, [2]string{flag.Usage(), flag.Help})
	}
	return rows
}

func table(rows [][2]string) string {
	width := 0
	for _, row := range rows {
		width = max(width, len(row[0]))
	}
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(wrap(fmt.Sprintf("  %-*s  ", width, row[0]), row[1]))
	}
	return text.String()
}

// exampleTable writes each note as a comment, so that a whole line can be pasted.
func (c Command) exampleTable() string {
	width := 0
	for _, example := range c.Examples {
		if example.Note != "" {
			width = max(width, len(example.Line))
		}
	}
	var text strings.Builder
	for _, example := range c.Examples {
		line := "  " + example.Line
		if example.Note != "" {
			line = fmt.Sprintf("  %-*s  # %s", width, example.Line, example.Note)
		}
		if example.Note != "" && len(line) > Columns {
			line = fmt.Sprintf("  # %s\n  %s", example.Note, example.Line)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// wrap fills lines with text, which begins after head and stays in that column.
func wrap(head, text string) string {
	return head + term.Hang(strings.Join(strings.Fields(text), " "), Columns-len(head), len(head)) + "\n"
}
