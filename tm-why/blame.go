package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/blame"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
	"timemachine/internal/ui/term"
)

// maxAuthorWidth keeps a long MCP tool name from crowding out the text.
const maxAuthorWidth = 20

type blameCommand struct {
	Path        string `arg:"" placeholder:"PATH[:LINE]" complete:"PATH" help:"The file, alone or as PATH:12, PATH:12-20 or PATH:12-."`
	IgnoreSpace bool   `short:"w" help:"Look past changes of white space within a line."`
}

func (*blameCommand) Help() string {
	return `It reaches every session, follows renames, and sees through restores, git stash and
git checkout to the step that first wrote a line. A line that came in a commit of
tm commits is followed into that commit's session, once you have pulled it.

In a pipe, every line has five tab-separated fields: ID:N, tool, turn, line number and text.
The tool of an agent other than Claude Code follows its name, as in codex:apply_patch.

Examples:
	tm blame src/app.py                         every line
	tm blame src/app.py:12 | tm show - --patch  the step behind line 12`
}

func (c *blameCommand) Run(env *cli.Env) error {
	ctx := context.Background()
	h, err := c.open(ctx, env)
	if err != nil {
		return err
	}
	path, span, err := c.place(env, h.Store)
	if err != nil {
		return err
	}
	now, err := h.Resolve(ctx, history.Now)
	if err != nil {
		return err
	}
	h.ReachBack()
	lines, err := blame.Lines(h, now.Snapshot, path, span, c.IgnoreSpace)
	if err != nil {
		return err
	}
	lacking, err := blame.Follow(ctx, h, now.Snapshot, path, lines, c.IgnoreSpace)
	if err != nil {
		env.Warnf("lines that came by git may have another author than the one shown: %v", err)
	}
	for _, advice := range pullAdvice(ctx, env, h.Store, lacking) {
		env.Warnf("%s", advice)
	}
	switch {
	case len(lines) == 0:
		env.Warnf("%q is empty", path)
	case env.JSON:
		return printBlameRecords(env, h, lines, path)
	case env.Tree:
		env.Page()
		printBlameTable(env, lines, h)
		if legend := logview.Legend(h.Store, h.Session.ID, blamedSteps(lines), "", logview.Style{Paint: env.Paint, Columns: env.Columns}); len(legend) > 0 {
			env.Printf("\n%s\n", strings.Join(legend, "\n"))
		}
	default:
		for _, line := range lines {
			ref, turn := "-", "-"
			if line.Step != nil {
				ref, turn = line.Step.Ref(), cmp.Or(lineTurn(line), "-")
			}
			author := lineAuthor(line)
			// The first release printed the bare tool for Claude Code and for the neutral event, and scripts read that.
			if line.Kind == timeline.Tool && line.Step.Host != agents.Claude {
				if _, named := agents.Find(line.Step.Host); named {
					author = line.Step.Host + ":" + author
				}
			}
			env.Printf("%s\t%s\t%s\t%d\t%s\n", words.Escape(ref), author, turn, line.Number, words.EscapeText(lineText(line)))
		}
	}
	return nil
}

// place reads the argument.
func (c *blameCommand) place(env *cli.Env, st *store.Store) (string, blame.Span, error) {
	name, span, err := blame.Split(c.Path, func(name string) bool {
		paths, err := env.Paths(st, []string{name})
		if err == nil {
			_, err = os.Lstat(filepath.Join(st.Root, paths[0]))
		}
		return err == nil
	})
	if err != nil {
		return "", span, err
	}
	paths, err := env.Paths(st, []string{name})
	if err != nil {
		return "", span, err
	}
	return paths[0], span, nil
}

// blameRecord is one line of tm blame --json.
type blameRecord struct {
	Line        int           `json:"line"`
	Step        *int          `json:"step,omitempty"`
	Text        string        `json:"text"`
	Exact       []byte        `json:"text_b64,omitempty"` // when Text is not UTF-8
	Kind        timeline.Kind `json:"kind"`
	Session     string        `json:"session,omitempty"`
	Tool        string        `json:"tool,omitempty"`
	Turn        int           `json:"turn,omitempty"`
	Prompt      string        `json:"prompt,omitempty"`
	Host        string        `json:"host,omitempty"`
	Agent       string        `json:"agent,omitempty"`
	Approximate bool          `json:"approximate,omitempty"`
	From        string        `json:"from,omitempty"`
	Commit      string        `json:"commit,omitempty"`
}

// blamedSteps returns the agent's calls that wrote the lines, oldest first.
func blamedSteps(lines []blame.Line) (steps []*timeline.Step) {
	for _, line := range lines {
		if lineTurn(line) != "" {
			steps = append(steps, line.Step)
		}
	}
	slices.SortFunc(steps, func(a, b *timeline.Step) int { return a.Time.Compare(b.Time) })
	return slices.Compact(steps)
}

func printBlameRecords(env *cli.Env, h *history.History, lines []blame.Line, path string) error {
	caption := logview.StepCaptions(h.Store, blamedSteps(lines))
	for _, line := range lines {
		r := blameRecord{Line: line.Number, Text: lineText(line), Kind: line.Kind, Commit: line.Commit}
		if !utf8.ValidString(r.Text) {
			r.Exact = []byte(r.Text)
		}
		if s := line.Step; s != nil {
			r.Step, r.Session, r.Tool, r.Agent, r.Approximate = &s.N, s.Session, s.Tool, s.Agent, s.Approximate
			r.Host = s.Host
		}
		if lineTurn(line) != "" {
			r.Turn, r.Prompt = line.Step.Turn, caption(line.Step).Prompt
		}
		if line.Path != path {
			r.From = line.Path
		}
		if err := env.PrintJSON(r); err != nil {
			return err
		}
	}
	return nil
}

func printBlameTable(env *cli.Env, lines []blame.Line, h *history.History) {
	labels := map[*blame.Origin][3]string{}
	var widths [3]int
	hosts := slices.ContainsFunc(lines, func(line blame.Line) bool { return line.Kind == timeline.Tool && line.Step.Host != "" })
	for _, line := range lines {
		if _, ok := labels[line.Origin]; !ok {
			label := [3]string{lineStep(line, h), term.Fit(lineAuthor(line), maxAuthorWidth), lineTurn(line)}
			if hosts && line.Kind == timeline.Tool && line.Step.ByAgent() {
				label[1] = term.Fit(words.Escape(cmp.Or(line.Step.Host, agents.Claude)), maxAuthorWidth) + " " + label[1]
			}
			for i, cell := range label {
				widths[i] = max(widths[i], term.Width(cell))
			}
			labels[line.Origin] = label
		}
	}
	digits := len(strconv.Itoa(lines[len(lines)-1].Number))
	for _, line := range lines {
		label := labels[line.Origin]
		pad := func(i int) string { return strings.Repeat(" ", widths[i]-term.Width(label[i])) }
		lead := pad(0) + label[0] + " " + label[1] + pad(1) + " " + label[2] + pad(2)
		number := fmt.Sprintf(" %*d │", digits, line.Number)
		text := words.Escape(term.ExpandTabs(lineText(line)))
		if len(lines) > 1 && text != "" { // a line asked for by itself is shown whole
			text = term.Fit(text, env.Room(term.Width(lead+number)+1))
		}
		paint := env.Paint.Cyan
		switch line.Kind {
		case timeline.Baseline:
			paint = env.Paint.Dim
		case timeline.External, blame.Unknown:
			paint = env.Paint.Yellow
		}
		env.Printf("%s%s\n", paint(lead), strings.TrimSuffix(env.Paint.Dim(number)+" "+text, " "))
	}
}

// lineStep names a line's step as the other verbs take it.
func lineStep(line blame.Line, h *history.History) string {
	switch {
	case line.Step == nil:
		return "-"
	case line.Step.Session != h.Session.ID:
		return words.Escape(history.Brief(h.Store, line.Step.Ref()))
	}
	return strconv.Itoa(line.Step.N)
}

func lineAuthor(line blame.Line) string {
	if line.Kind == timeline.Tool {
		return words.Escape(cmp.Or(line.Step.Tool, string(line.Kind)))
	}
	if line.Step != nil && line.Step.Restore != nil && line.Step.Restore.Fork != nil {
		return line.Step.Restore.Verb
	}
	return string(line.Kind)
}

// lineTurn is "" unless an agent's call in a turn wrote the line.
func lineTurn(line blame.Line) string {
	if line.Kind != timeline.Tool || line.Step.OwnTurn() == 0 {
		return ""
	}
	return "t" + strconv.Itoa(line.Step.Turn)
}

// lineText is the line without its ending, LF or CRLF.
func lineText(line blame.Line) string {
	text, ended := bytes.CutSuffix(line.Text, []byte("\n"))
	if ended {
		text = bytes.TrimSuffix(text, []byte("\r"))
	}
	return string(text)
}
