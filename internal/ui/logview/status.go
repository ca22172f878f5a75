package logview

import (
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/words"
	"timemachine/internal/session/timeline"
	"timemachine/internal/upkeep/health"
)

// maxGaps is how many paths of one kind a status names.
const maxGaps = 10

// Status lays out whether a project is protected. It wraps, and cuts nothing.
func Status(r *health.Report, style Style) []string {
	p := page{columns: style.Columns}
	switch {
	case !r.Protected:
		p.prose(nil, text(red, "✗ Not protected"))
	case len(r.LostRepos) > 0:
		p.prose(nil, text(yellow, "! A repository was lost"), text(nil, "; snapshots cover only the files"))
	case len(r.Unrecorded) > 0:
		var titles []string
		for _, name := range r.Unrecorded {
			titles = append(titles, agents.Title(name))
		}
		p.prose(nil, text(yellow, "! Not protected in "+strings.Join(titles, " or ")), text(nil, "; see below"))
	case len(r.Skipped)+len(r.Uncovered)+len(r.Unprotected) > 0,
		slices.ContainsFunc(r.Ignored, func(c health.IgnoredChange) bool { return !c.Kept }), r.IgnoredTotal > len(r.Ignored):
		p.prose(nil, text(green, "✓ Protected"), text(nil, ", except for the paths below"))
	default:
		p.prose(nil, text(green, "✓ Protected"))
	}
	for _, reason := range r.Reasons {
		p.finding(line{gap(gutter)}, reason)
	}
	p.blank()
	p.projectFacts(r)
	for _, warning := range r.Warnings {
		p.blank()
		p.finding(warningSign(), warning)
	}
	var skipped, uncovered []line
	for _, skip := range r.Skipped {
		skipped = append(skipped, skipLine(skip.Name(), skip.Reason))
	}
	for _, w := range r.Uncovered {
		uncovered = append(uncovered, skipLine(w.Name(), fmt.Sprintf("%s, step %d", w.Reason, w.Step)))
	}
	p.gaps("the latest snapshot skipped %s", skipped, 0, style.ShowAll)
	p.gaps("recent steps touched %s that snapshots do not cover", uncovered, 0, style.ShowAll)
	p.ignoredGaps(r, style.ShowAll)
	return render(p.lines, style.Paint, 0)
}

func warningSign() line { return line{text(yellow, "!"), gap(1)} }

func (p *page) finding(sign line, f health.Finding) {
	p.prose(sign, text(nil, f.Message))
	for _, hint := range f.Hints {
		p.wrap(line{gap(gutter), text(dim, "→"), gap(1)}, line{text(nil, hint)}, beforeCommand)
	}
}

func (p *page) projectFacts(r *health.Report) {
	fact := func(name string, parts ...string) {
		p.wrap(line{text(dim, fmt.Sprintf("%-8s", name)), gap(gutter)}, line{text(nil, strings.Join(parts, separator))}, separator)
	}
	fact("project", r.Root)
	if r.Sessions > 0 {
		fact("store", r.Store, words.Count(r.Sessions, "session"))
	} else if r.Store != "" {
		fact("store", r.Store)
	}
	if r.Watcher != nil {
		fact("changes", r.Watcher.String())
	}
	if ignoring := slices.Clone(r.Ignoring); len(ignoring) > 0 {
		for _, file := range r.NotRead {
			ignoring = append(ignoring, "not "+file)
		}
		fact("ignores", ignoring...)
	}
	if slices.ContainsFunc(r.Agents, func(name string) bool { return name != agents.Claude }) {
		fact("agents", r.Agents...)
	}
	if r.Session == "" {
		return
	}
	fact("session", r.Session, activity(r.Live, r.Ended, r.Active).text)
	counts := []string{words.Count(r.Steps, "step"), words.Count(r.Turns, "turn"), words.Count(r.Snapshots, "snapshot")}
	if r.Branch != timeline.MainBranch {
		counts = append(counts, "on branch "+r.Branch)
	}
	fact("recorded", counts...)
	if r.Snapshot != "" {
		fact("snapshot", r.Snapshot[:12], fmt.Sprintf("%.1f ms on average", r.SnapshotMS))
	} else if r.Protected {
		fact("snapshot", "due before the first call that can change files")
	}
}

// gaps counts the unnamed paths in its title.
func (p *page) gaps(title string, paths []line, unnamed int, showAll string) {
	if len(paths) == 0 {
		return
	}
	p.blank()
	p.prose(warningSign(), text(nil, fmt.Sprintf(title, words.Count(len(paths)+unnamed, "path"))))
	if more := len(paths) - maxGaps; more > 0 {
		paths = slices.Concat(paths[:maxGaps], []line{{text(nil, fmt.Sprintf("and %d more; list them with: %s", more, showAll))}})
	}
	for _, path := range paths {
		p.wrap(line{gap(gutter)}, path, beforeCommand)
	}
}
