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

// addTexts gives each step as much of its input, result and lists as the budget allows.
func (b *builder) addTexts(order []int) {
	texts := b.limits.texts.among(len(order))
	for _, i := range order {
		room := texts.next()
		spent := b.addLists(&b.shown[i], &b.steps[i], room/2)
		texts.spend(spent + b.addCall(&b.shown[i], &b.steps[i], max(0, room-spent)))
	}
}

// addLists names the failing tests and the skipped paths: one of each, and more while there is room.
func (b *builder) addLists(s *Step, step *timeline.Step, room int) (spent int) {
	if t := step.Test; t != nil {
		s.Test = &Test{Runner: t.Runner, Verdict: t.Verdict, Passed: t.Passed, Failed: t.Failed, Skipped: t.Skipped}
		for _, name := range head(t.Failing, maxFailing) {
			s.Test.Failing = append(s.Test.Failing, b.line(name))
			if spent += len(name); spent > room {
				break
			}
		}
		// It is part of the result, so it is left out where room is short.
		if spent+len(t.Message) <= room {
			s.Test.Message = b.text(t.Message, ordinary)
			spent += len(s.Test.Message)
		}
	}
	for _, skip := range head(step.Skipped, maxSkips) {
		s.Skipped = append(s.Skipped, Skip{term.Escape(skip.Name()), term.Escape(skip.Reason)})
		if spent += len(skip.Text) + len(skip.Reason); spent > room {
			break
		}
	}
	return spent
}

// addCall shares the room among the fields of the input and the result.
func (b *builder) addCall(s *Step, step *timeline.Step, room int) (spent int) {
	s.Input = fields(step.Input)
	shares := quota{step: room, total: room}.among(len(s.Input) + 1)
	fit := func(text string, level secrecy) string {
		text = b.text(text, level)
		if share := shares.next(); len(text) > share {
			text, s.TextCut = cut(text, share)+"…", true
		}
		shares.spend(len(text))
		return text
	}
	// What a call wrote to a file or read from it is as secret as the file.
	ofFile, ofResult := fileSecrecy(s.Input), ordinary
	if step.Status == timeline.OK && step.FilesTotal == 0 {
		ofResult = ofFile
	}
	for i, f := range s.Input {
		level := ordinary
		if slices.Contains([]string{"content", "old_string", "new_string", "edits"}, f.Name) {
			level = ofFile
		}
		s.Input[i] = Field{term.Escape(f.Name), fit(f.Text, level)}
	}
	s.Result = fit(step.Result, ofResult)
	return room - shares.total
}

func (b *builder) text(recorded string, level secrecy) string {
	return term.EscapeText(strings.ReplaceAll(b.secrets.scrub(level.mask(recorded)), "\r\n", "\n"))
}

func (b *builder) line(recorded string) string { return term.Escape(b.secrets.scrub(recorded)) }

// fileSecrecy is that of the file that a tool names, or that a shell line begins by printing.
func fileSecrecy(input []Field) (level secrecy) {
	for _, f := range input {
		switch f.Name {
		case "file_path", "path":
			level = max(level, secrecyOf(f.Text))
		case "command":
			words := strings.Fields(f.Text)
			if len(words) == 0 || !slices.Contains([]string{"cat", "head", "tail", "grep", "sed"}, words[0]) {
				continue
			}
			for _, word := range words[1:] {
				level = max(level, secrecyOf(strings.Trim(word, `"';`)))
			}
		}
	}
	return level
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
