package complete

import (
	"slices"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/term"
	"timemachine/internal/ui/verbs"
)

// Source is where the completer learns what exists. Neither function may write.
type Source struct {
	// Grammar describes a program's verbs.
	Grammar func(program string) (verbs.Grammar, error)
	// Open finds what a line with these values of -C and --session is about.
	// The store has its Root even if nothing is recorded; the session is then nil.
	Open func(dir, session string) (*store.Store, *timeline.Session)
}

// candidate is one thing that may be typed.
type candidate struct {
	text, note string
	partial    bool // more of the word is to follow
}

// answer is what may stand at the cursor: candidates, a path or a command.
type answer struct {
	words []word // the line, with the word at the cursor last
	kept  string // how that word begins, such as "--tool=Edit,"; the answer is for the rest of it

	candidates []candidate

	path    bool
	folders bool   // only folders
	base    string // where a relative path begins, if not in the current folder

	command int // if not 0, the words from this one on are another program's
}

func (a *answer) current() word { return a.words[len(a.words)-1] }

// typed is the part of the word at the cursor that is being completed.
func (a *answer) typed() string { return a.current().text[len(a.kept):] }

// offer adds a candidate if it fits what is typed. A name with a control
// character cannot be both typed and safely shown, so it is left out.
func (a *answer) offer(c candidate) {
	if strings.HasPrefix(c.text, a.typed()) && words.Escape(c.text) == c.text {
		c.note = term.Fit(words.Escape(c.note), noteWidth)
		a.candidates = append(a.candidates, c)
	}
}

const noteWidth = 60

// position is what the words before the cursor have settled.
type position struct {
	values map[string]string // by flag
	args   []string
	flag   *verbs.Flag // the one whose value is due
	dashes int         // the index of "--" among the words, or 0
}

// completer works out one answer.
type completer struct {
	answer
	position
	source Source
}

func (s Source) answer(line string) *answer {
	c := completer{source: s, answer: answer{words: split(line)}}
	for len(c.words) > 1 && strings.Contains(c.words[0].raw, "=") {
		c.words = c.words[1:] // fish includes the variables set ahead of tm
	}
	if len(c.words) > 1 {
		c.complete()
	}
	return &c.answer
}

func (c *completer) complete() {
	var before []string
	for _, w := range c.words[1 : len(c.words)-1] {
		before = append(before, w.value())
	}
	if previous := c.words[len(c.words)-2].raw; slices.Contains([]string{">", ">>", "2>", "<"}, previous) {
		c.path = true
		return
	}
	line := verbs.Parse(before)
	verb, known := verbs.Find(line.Verb)
	if !known {
		return
	}
	g, err := c.source.Grammar(verb.Program)
	if err != nil {
		return
	}
	command, _ := g.Find(verb.Name)
	flags := slices.Concat(command.Flags, g.Common)
	c.read(line.Args, flags, len(c.words)-1-len(line.Args))

	switch text := c.current().text; {
	case c.dashes > 0 && strings.Contains(command.Rest, "CMD"):
		c.command = c.dashes + 1
	case c.dashes > 0 && strings.Contains(command.Rest, "PATH"):
		c.value("PATH")
	case c.flag != nil:
		c.value(c.flag.Kind())
	case c.dashes == 0 && strings.HasPrefix(text, "-"):
		c.flagWord(flags)
	case len(line.Args) == len(before) && len(line.Rest()) == 0:
		c.value("VERB")
	case len(c.args) < len(command.Args):
		c.value(command.Args[len(c.args)].Kind())
	case len(command.Args) > 0 && command.Args[len(command.Args)-1].Repeats:
		c.value(command.Args[len(command.Args)-1].Kind())
	case strings.HasPrefix(command.Rest, "--"):
		c.offer(candidate{text: "--"})
	default:
		c.flagWord(flags)
	}
}

// read goes through the verb's arguments, which are the words from first on.
func (c *completer) read(args []string, flags []verbs.Flag, first int) {
	c.values = map[string]string{}
	for i, arg := range args {
		switch {
		case c.flag != nil:
			c.values[c.flag.Name], c.flag = arg, nil
		case c.dashes > 0 || arg == "-" || !strings.HasPrefix(arg, "-"):
			c.args = append(c.args, arg)
		case arg == "--":
			c.dashes = first + i
		default:
			if flag, lead, ok := withValue(flags, arg); ok {
				c.values[flag.Name] = arg[len(lead):]
			} else if flag, ok := verbs.FindFlag(flags, arg); ok && flag.Placeholder != "" {
				c.flag = &flag
			}
		}
	}
}

// withValue reads "--name=VALUE" and "-xVALUE". The lead is what precedes the value.
func withValue(flags []verbs.Flag, arg string) (flag verbs.Flag, lead string, ok bool) {
	if name, _, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(arg, "--") {
		flag, ok = verbs.FindFlag(flags, name)
		lead = name + "="
	} else if len(arg) > 2 {
		lead = arg[:2]
		flag, ok = verbs.FindFlag(flags, lead)
	}
	return flag, lead, ok && flag.Placeholder != ""
}

func (c *completer) flagWord(flags []verbs.Flag) {
	if flag, lead, ok := withValue(flags, c.typed()); ok {
		c.kept = lead
		c.value(flag.Kind())
		return
	}
	for _, flag := range verbs.Shown(flags) {
		name := flag.Name
		if flag.Short != "" && flag.Short == c.typed() {
			name = flag.Short
		}
		c.offer(candidate{text: name, note: strings.TrimSuffix(flag.Help, ".")})
	}
}

// value offers what may stand for a value. Its kind is a placeholder, choices
// such as "a|b", or any of the kinds that recorded takes.
func (c *completer) value(kind string) {
	switch {
	case kind == "VERB":
		for _, verb := range verbs.All() {
			c.offer(candidate{text: verb.Name, note: verb.Summary})
		}
	case kind == "FILE" || kind == "DIR":
		c.path, c.folders = true, kind == "DIR"
	case kind == "PATH":
		c.path = true
		// As for the verbs themselves, a path is from the root when -C leads elsewhere.
		st, _ := c.open()
		if _, inside := st.Rel(store.Resolve(".")); !inside {
			c.base = st.Root
		}
	case strings.Contains(kind, "|"):
		for choice := range strings.SplitSeq(kind, "|") {
			c.offer(candidate{text: choice})
		}
	default:
		c.recorded(strings.Split(kind, ","))
	}
}

func (c *completer) open() (*store.Store, *timeline.Session) {
	return c.source.Open(c.values["--dir"], c.values["--session"])
}
