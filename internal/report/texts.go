package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/term"
	"timemachine/internal/timeline"
)

// addTexts gives each step as much of its input, result and skipped paths as the budget allows.
func (b *builder) addTexts(order []int) {
	texts := b.limits.texts.among(len(order))
	for _, i := range order {
		step, s := &b.steps[i], &b.shown[i]
		s.Input = fields(step.Input)
		// What a call wrote to a file or read from it is as secret as the file.
		level := ordinary
		for _, f := range s.Input {
			if f.Name == "file_path" || f.Name == "path" {
				level = max(level, secrecyOf(f.Text))
			}
		}
		room := texts.next()
		shares := quota{step: room, total: room}.among(len(s.Input) + 1)
		fit := func(text string, level secrecy) string {
			text = term.EscapeText(strings.ReplaceAll(b.secrets.scrub(level.mask(text)), "\r\n", "\n"))
			if share := shares.next(); len(text) > share {
				text, s.TextCut = cut(text, share)+"…", true
			}
			shares.spend(len(text))
			return text
		}
		if step.Tool == "Read" || step.Tool == "Grep" {
			s.Result = fit(step.Result, level)
		} else {
			s.Result = fit(step.Result, ordinary)
		}
		for j, f := range s.Input {
			if slices.Contains([]string{"content", "old_string", "new_string", "edits"}, f.Name) {
				s.Input[j].Text = fit(f.Text, level)
			} else {
				s.Input[j].Text = fit(f.Text, ordinary)
			}
			s.Input[j].Name = term.Escape(f.Name)
		}
		var spent int
		s.Skipped, spent = skips(step, shares.total)
		texts.spend(room - shares.total + spent)
	}
}

// skips lists at least one of the paths that a step skipped, and more while there is room.
func skips(step *timeline.Step, room int) (listed []Skip, spent int) {
	for _, skip := range head(step.Skipped, maxSkips) {
		listed = append(listed, Skip{term.Escape(skip.Name()), term.Escape(skip.Reason)})
		if spent += len(skip.Text) + len(skip.Reason); spent > room {
			break
		}
	}
	return listed, spent
}

// fields splits an input, and shows text as text rather than as JSON.
func fields(input json.RawMessage) (all []Field) {
	var named map[string]json.RawMessage
	if len(input) > 0 && json.Unmarshal(input, &named) != nil {
		return []Field{{Text: fieldText(input)}}
	}
	// What the call was about comes first, and an edit reads from old to new.
	leading := []string{"command", "file_path", "notebook_path", "pattern", "description", "old_string", "new_string"}
	rank := func(name string) uint { return uint(slices.Index(leading, name)) }
	for _, name := range slices.SortedFunc(maps.Keys(named), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) }) {
		all = append(all, Field{name, fieldText(named[name])})
	}
	return all
}

func fieldText(value json.RawMessage) string {
	var text string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil {
		return text
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, value, "", "  ") // it was parsed as part of the step
	return indented.String()
}
