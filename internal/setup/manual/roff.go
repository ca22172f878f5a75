package manual

import (
	"bytes"
	"fmt"
	"strings"

	"timemachine/internal/base/version"
	"timemachine/internal/ui/verbs"
)

// page is a man page being written. Its methods take plain text.
type page struct {
	bytes.Buffer
	headed bool // the last thing written was a heading, which begins a paragraph itself
}

func newPage(name, summary, date string) *page {
	p := &page{}
	p.line(`.TH %s 1 %s "tm %s" "Time Machine Manual"`, escape(strings.ToUpper(name)), date, escape(version.String()))
	p.line(".nh\n.ad l") // a flag or a path must not be hyphenated
	p.heading("SH", "NAME")
	p.line(`%s \- %s`, escape(name), escape(strings.ToLower(summary[:1])+summary[1:]))
	return p
}

func (p *page) line(format string, a ...any) {
	fmt.Fprintf(p, format+"\n", a...)
	p.headed = false
}

func (p *page) heading(macro, title string) {
	p.line(".%s %s", macro, escape(title))
	p.headed = true
}

func (p *page) begin() {
	if !p.headed {
		p.line(".PP")
	}
}

func (p *page) paragraph(text string) {
	p.begin()
	if strings.HasPrefix(text, " ") {
		p.line(".nf\n%s\n.fi", escape(text))
	} else {
		p.words(text)
	}
}

// words writes running text, in source lines short enough for mandoc's linter.
func (p *page) words(text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && len(escape(line+" "+word)) > 76 {
			p.line("%s", escape(line))
			line = ""
		}
		line = strings.TrimSpace(line + " " + word)
	}
	p.line("%s", escape(line))
}

// item is an entry of a list: a term in bold, its value in italics, its meaning.
func (p *page) item(term, value, meaning string) {
	p.line(".TP")
	switch {
	case value == "":
		p.line(`\fB%s\fR`, escape(term))
	case term == "":
		p.line(`\fI%s\fR`, escape(value))
	default:
		p.line(`\fB%s\fR \fI%s\fR`, escape(term), escape(value))
	}
	p.words(meaning)
}

func (p *page) flags(flags []verbs.Flag) {
	for _, flag := range verbs.Shown(flags) {
		p.item(flag.Names(), flag.Placeholder, flag.Help)
	}
}

func (p *page) examples(examples []verbs.Example) {
	if len(examples) > 0 {
		p.heading("SH", "EXAMPLES")
	}
	for _, example := range examples {
		p.begin()
		p.line(".nf\n.B %s\n.fi", escape(example.Line))
		if example.Note != "" {
			p.line(".RS")
			p.words(example.Note)
			p.line(".RE")
		}
	}
}

func (p *page) seeAlso(names []string) {
	p.heading("SH", "SEE ALSO")
	for i, name := range names {
		comma := ","
		if i == len(names)-1 {
			comma = ""
		}
		p.line(".BR %s (1)%s", escape(name), comma)
	}
}

// escape keeps text from being read as roff, and keeps the characters that a
// shell needs from being set as dashes, curly quotes and accents.
func escape(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch name := glyphs[r]; {
		case name != "":
			out.WriteString(name)
		case r == '.' && (i == 0 || text[i-1] == '\n'):
			out.WriteString(`\&.`)
		case r > '~':
			fmt.Fprintf(&out, `\[u%04X]`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

var glyphs = map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '`': `\(ga`, '"': `\(dq`, '^': `\(ha`, '~': `\(ti`}
