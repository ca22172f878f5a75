package push

import (
	"hash/maphash"
	"slices"
	"strings"

	"timemachine/internal/git/object"
)

// minQuote is the length from which a line is unlikely to stand in two files by chance.
const minQuote = 12

// excludedLines gives, for the hash of a line, an excluded file that has it.
type excludedLines map[uint64]string

var lineSeed = maphash.MakeSeed()

func (l *lineage) linesOf(paths []string, public map[object.ID]bool) (excludedLines, error) {
	lines := excludedLines{}
	for _, path := range l.filesIn(paths) {
		for _, id := range l.versions[path] {
			if public[id] {
				continue
			}
			_, data, err := l.db.Read(id)
			if object.IsLoss(err) {
				continue // to exclude it is the way to push without it
			} else if err != nil {
				return nil, err
			}
			for line := range strings.Lines(string(data)) {
				if line = strings.TrimSpace(line); len(line) >= minQuote {
					lines[maphash.String(lineSeed, line)] = path
				}
			}
		}
	}
	return lines, nil
}

// quotedIn names an excluded file of which text has a line: as a line, or after a label such as a search's "a.txt:3:".
func (lines excludedLines) quotedIn(text string) string {
	for line := range strings.Lines(text) {
		for range 4 {
			if line = strings.TrimSpace(line); len(line) < minQuote {
				break
			}
			if path := lines[maphash.String(lineSeed, line)]; path != "" {
				return path
			}
			label := strings.IndexAny(line, ":\t")
			if label < 0 {
				break
			}
			line = line[label+1:]
		}
	}
	return ""
}

// quotes lists the files, calls and prompts that leave with a line of an excluded file in them.
func (lines excludedLines) quotes(db *object.DB, files []Version, texts []text) ([]Echo, error) {
	found := []Echo{}
	if len(lines) == 0 {
		return found, nil
	}
	note := func(name, text string) {
		if e := (Echo{name, lines.quotedIn(text)}); e.Of != "" && !slices.Contains(found, e) {
			found = append(found, e)
		}
	}
	for _, v := range files {
		_, data, err := db.Read(v.id)
		if err != nil {
			return nil, err
		}
		note(v.Path, string(data))
	}
	for _, t := range texts {
		note(t.where.Text(), t.text)
	}
	return found, nil
}
