//go:build bench

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"timemachine/bench/try"
	"timemachine/internal/testkit/testkit"
)

// score holds the places at which a case's culprit was ranked, from 1. 0 is unranked.
type score struct {
	project       project
	recording     recording
	why, baseline int
	first         string // the file that tm why put first
}

func (b *bench) score(p project, r recording) score {
	var answer struct {
		Suspects []struct{ Path string }
	}
	s := try.Get(testkit.In(b.bin, r.Dir))
	if lastStep(s).Test == nil {
		try.Do(fmt.Errorf("%s was recorded without a test verdict; run again with -record", r.Dir))
	}
	try.Do(json.Unmarshal(output(b.command(s, "tm", "why", "--json", fmt.Sprint(r.Failed))), &answer))
	result := score{project: p, recording: r, baseline: slices.Index(baseline(r.Edits, r.Output), r.Culprit) + 1}
	for i, suspect := range answer.Suspects {
		if result.first = cmp.Or(result.first, suspect.Path); suspect.Path == r.Culprit {
			result.why = i + 1
		}
	}
	return result
}

func (s score) String() string {
	return fmt.Sprintf("%s/%s\twhy %d\tbaseline %d\tculprit %s (step %d)\tfirst %s",
		s.project.short(), path.Base(s.recording.Dir), s.why, s.baseline, s.recording.Culprit, s.recording.CulpritStep, s.first)
}

// baseline ranks files by the usual formula: 100 for a path named in the output
// or 60 for its base name, 50 for a file:line, 0 to 20 for recency and 2 per change.
func baseline(edits []edit, output string) (paths []string) {
	points := map[string]float64{}
	for i, e := range slices.Backward(edits) {
		if !slices.Contains(paths, e.Path) {
			paths = append(paths, e.Path)
			points[e.Path] = mentions(e.Path, output) + 20*float64(i)/float64(max(len(edits)-1, 1))
		}
		points[e.Path] += 2
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(points[b], points[a]) })
	return paths
}

func mentions(file, output string) (points float64) {
	has := func(name, then string) bool {
		return regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(name) + then).MatchString(output)
	}
	if has(file, `\b`) {
		points = 100
	} else if has(path.Base(file), `\b`) {
		points = 60
	}
	if has(path.Base(file), `:\d`) {
		points += 50
	}
	return points
}

// table has a row for each language of each set, and one for the whole set.
func table(scores []score) string {
	var out strings.Builder
	out.WriteString("| Set | Language | Cases | First: `tm why` | baseline | chance | Top three: `tm why` | baseline | chance |\n|---|---|---|---|---|---|---|---|---|\n")
	for _, set := range []string{"held-out", "tuning"} {
		for _, language := range []string{golang, javascript, "both"} {
			rows := slices.DeleteFunc(slices.Clone(scores), func(s score) bool {
				return s.project.set != set || language != "both" && s.project.language != language
			})
			if len(rows) > 0 {
				fmt.Fprintf(&out, "| %s | %s | %d | %s | %s |\n", set, language, len(rows), within(1, rows), within(3, rows))
			}
		}
	}
	return out.String()
}

// within gives three cells: how often each way of ranking has the culprit in the top places.
func within(top int, scores []score) string {
	var why, baseline int
	var chance float64
	for _, s := range scores {
		if s.why > 0 && s.why <= top {
			why++
		}
		if s.baseline <= top {
			baseline++
		}
		chance += min(1, float64(top)/float64(len(s.recording.Edits)))
	}
	each := 100 / float64(len(scores))
	return fmt.Sprintf("%d (%.0f%%) | %d (%.0f%%) | %.0f%%", why, float64(why)*each, baseline, float64(baseline)*each, chance*each)
}
