package logview

import (
	"fmt"
	"slices"

	"timemachine/internal/session/timeline"
	"timemachine/internal/upkeep/health"
)

// unnotedIgnored leaves out the files that an edit's row already calls not covered.
func unnotedIgnored(n *node) []timeline.IgnoredChange {
	return slices.DeleteFunc(slices.Clone(n.step.Ignored), func(c timeline.IgnoredChange) bool {
		return slices.ContainsFunc(n.skips, func(s timeline.Skip) bool { return s.Name() == c.Name() })
	})
}

func keptNote(c timeline.IgnoredChange) string {
	if c.Kept {
		return ", copy kept"
	}
	return ""
}

func ignoredLines(step *timeline.Step) []line {
	var files []timeline.File
	for _, c := range step.Ignored {
		files = append(files, timeline.File{Path: c.Path, Change: c.Change})
	}
	return fileLines(files, step.IgnoredTotal)
}

// ignoredGaps leaves out what the status already lists as uncovered.
func (p *page) ignoredGaps(r *health.Report, showAll string) {
	var lines []line
	for _, c := range r.Ignored {
		if !slices.ContainsFunc(r.Uncovered, func(w health.Write) bool { return w.Step == c.Step && w.Name() == c.Name() }) {
			lines = append(lines, skipLine(c.Name(), fmt.Sprintf("%s, step %d%s", c.Verb(), c.Step, keptNote(c.IgnoredChange))))
		}
	}
	p.gaps("recent steps changed or deleted %s that snapshots ignore", lines, r.IgnoredTotal-len(r.Ignored), showAll)
}
