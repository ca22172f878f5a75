package logview

import (
	"slices"
	"strings"

	"timemachine/internal/ui/term"
)

// beforeCommand is where a hint is best broken, so that what to type stays on one line.
const beforeCommand = ": "

// page collects lines that are wrapped to its columns, unless those are 0.
type page struct {
	columns int
	lines   []line
}

func (p *page) blank() { p.lines = append(p.lines, nil) }

func (p *page) heading(name, remark string) {
	if p.blank(); remark != "" {
		remark = separator + remark
	}
	p.prose(nil, text(bold, name), text(dim, remark))
}

// section adds nothing for an empty body.
func (p *page) section(name, remark string, body []line) {
	if len(body) > 0 {
		p.heading(name, remark)
	}
	for _, l := range body {
		p.prose(line{gap(gutter)}, l...)
	}
}

func (p *page) prose(lead line, body ...span) { p.wrap(lead, body, "") }

// wrap adds body after lead, and keeps the rest of it in that column. It breaks after mark where it can.
func (p *page) wrap(lead, body line, mark string) {
	if p.columns == 0 {
		p.lines = append(p.lines, slices.Concat(lead, body))
		return
	}
	if lead.width() > p.columns/2 {
		p.wrap(nil, lead, "")
		lead = line{gap(min(2*gutter, p.columns/2))}
	}
	var whole strings.Builder
	body = slices.Clone(body)
	for i := range body {
		body[i].text = term.ExpandTabs(body[i].text)
		whole.WriteString(body[i].text)
	}
	for _, piece := range term.Wrap(whole.String(), p.columns-lead.width(), mark) {
		kept := len(strings.TrimRight(piece, " "))
		p.lines = append(p.lines, slices.Concat(lead, body.take(kept)))
		body.take(len(piece) - kept)
		lead = line{gap(lead.width())}
	}
}

// take removes the line's first n bytes and returns them.
func (l *line) take(n int) (head line) {
	for n > 0 {
		first := &(*l)[0]
		size := min(n, len(first.text))
		head, n = append(head, span{first.text[:size], first.tone}), n-size
		if first.text = first.text[size:]; first.text == "" {
			*l = (*l)[1:]
		}
	}
	return head
}
