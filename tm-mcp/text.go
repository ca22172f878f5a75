package main

import (
	"strings"
	"time"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/diffview"
	"timemachine/internal/ui/term"
	"timemachine/internal/undo/chronos"
)

const (
	maxToolWidth = 16
	// maxShown keeps an answer to a screen; --json has more.
	maxShown = 20
)

// view words the answers for a person.
type view struct {
	env   *cli.Env
	store *store.Store
}

func (v view) short(id string) string { return history.Brief(v.store, id) }

func (v view) listing(l *chronos.Listing) {
	env := v.env
	if !env.Tree {
		for _, c := range l.Checkpoints {
			env.Printf("%s\t%s\t%s\t%s\t%s\n", c.ID, c.Time.Format(time.RFC3339), c.Kind, words.Escape(c.Tool), words.Escape(c.Description))
		}
		return
	}
	if len(l.Checkpoints) == 0 {
		env.Printf("no checkpoints yet; take one with: %s\n", typed(env, "checkpoint"))
	}
	rows, widths := make([][3]string, len(l.Checkpoints)), [3]int{}
	for i, c := range l.Checkpoints {
		taker := c.Kind
		if c.Kind == chronos.Auto {
			taker = term.Fit(words.Escape(c.Tool), maxToolWidth)
		}
		rows[i] = [3]string{v.short(c.ID), words.Ago(c.Time), taker}
		for j, cell := range rows[i] {
			widths[j] = max(widths[j], term.Width(cell)+2)
		}
	}
	for i, row := range rows {
		for j, cell := range row {
			row[j] += strings.Repeat(" ", widths[j]-term.Width(cell))
		}
		room := max(env.Columns-widths[0]-widths[1]-widths[2], maxToolWidth)
		env.Printf("%s%s%s%s\n", env.Paint.Yellow(row[0]), env.Paint.Dim(row[1]), row[2], term.Fit(words.Escape(l.Checkpoints[i].Description), room))
	}
	if l.More {
		env.Printf("%s\n", env.Paint.Dim("older ones are left out; see --limit and maxCheckpoints"))
	}
}

func (v view) taken(t *chronos.Taken) {
	v.env.Printf("checkpoint %s: %s changed\n", v.short(t.ID), words.Count(t.FilesChanged, "file"))
	v.notes("not covered", t.NotCovered)
}

func (v view) difference(d *chronos.Difference) {
	env := v.env
	v.warn(d.Note)
	env.Page()
	env.Printf("%s\n", d.Stat)
	v.notes("not covered", d.NotCovered)
	_ = diffview.Text(env.Out, env.Paint, d.Diff) // a failed write is reported when the command ends
	if d.Truncated {
		env.Printf("cut at maxDiffChars; for all of it run: %s\n", env.Command("diff", v.short(d.From), strings.Replace(v.short(d.To), chronos.Worktree, history.Now, 1)))
	}
}

func (v view) rolledBack(r *chronos.RolledBack) {
	env := v.env
	if r.Safety == "" {
		env.Printf("nothing to do: the files are already as at %s\n", v.short(r.ID))
		v.notes("kept", r.Kept)
		return
	}
	env.Printf("rolled back to %s: %s changed\n", v.short(r.ID), words.Count(r.FilesTotal, "file"))
	for _, file := range r.Changed[:min(len(r.Changed), maxShown)] {
		env.Printf("  %s %s\n", file.Change, words.Escape(file.Name()))
	}
	if more := r.FilesTotal - maxShown; more > 0 {
		env.Printf("  and %d more\n", more)
	}
	if sessions, _ := timeline.Sessions(v.store); len(sessions) > 1 {
		session, _, _ := strings.Cut(r.Safety, ":")
		env.Printf("in session %s\n", v.short(session))
	}
	v.notes("kept", r.Kept)
	if len(r.Dropped) > 0 {
		env.Printf("this also undid changes from outside this session's calls, to: %s\n", words.Escape(strings.Join(r.Dropped[:min(len(r.Dropped), maxShown)], ", ")))
	}
	for _, path := range r.Rescued {
		env.Warnf("a file was saved twice while the rollback ran; the earlier save is in %q", path)
	}
	if r.HeadMoved {
		env.Printf("git's HEAD has moved since, and stays where it is\n")
	}
	env.Printf("to undo it, run: %s\n", typed(env, "rollback", v.short(r.Safety)))
}

func (v view) warn(note string) {
	if note != "" {
		v.env.Warnf("%s", note)
	}
}

func (v view) notes(label string, notes []timeline.Skip) {
	for _, note := range notes[:min(len(notes), maxShown)] {
		v.env.Printf("  %s %s (%s)\n", v.env.Paint.Yellow(label), words.Escape(note.Name()), words.Escape(note.Reason))
	}
	if more := len(notes) - maxShown; more > 0 {
		v.env.Printf("  and %d more %s\n", more, label)
	}
}
