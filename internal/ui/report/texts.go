package report

import (
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/session/mask"
	"timemachine/internal/session/timeline"
)

// addTexts gives each step as much of its input, result and lists as the budget allows.
func (b *builder) addTexts(order []int) {
	// Every call is masked before any is shown, since one may give away the secret of another.
	calls := make([]mask.Call, len(b.steps))
	for i := range b.steps {
		calls[i] = b.files.Call(&b.steps[i])
	}
	texts := b.limits.texts.among(len(order))
	for _, i := range order {
		room := texts.next()
		spent := b.addLists(&b.shown[i], &b.steps[i], room/2)
		texts.spend(spent + b.addCall(&b.shown[i], calls[i], max(0, room-spent)))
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
			s.Test.Message = b.text(mask.Ordinary.Mask(t.Message))
			spent += len(s.Test.Message)
		}
	}
	for _, skip := range head(step.Skipped, maxSkips) {
		s.Skipped = append(s.Skipped, Skip{b.line(skip.Name()), b.line(skip.Reason)})
		if spent += len(skip.Text) + len(skip.Reason); spent > room {
			break
		}
	}
	return spent
}

// addCall shares the room among the fields of the input and the result.
func (b *builder) addCall(s *Step, c mask.Call, room int) (spent int) {
	shares := quota{step: room, total: room}.among(len(c.Input) + 1)
	fit := func(masked string) string {
		text := b.text(masked)
		if share := shares.next(); len(text) > share {
			text, s.TextCut = words.Cut(text, share)+"…", true
		}
		shares.spend(len(text))
		return text
	}
	for _, f := range c.Input {
		s.Input = append(s.Input, Field{b.line(f.Name), fit(f.Text)})
	}
	s.Result = fit(c.Result)
	return room - shares.total
}

func (b *builder) text(masked string) string {
	return words.EscapeText(strings.ReplaceAll(b.files.Scrub(masked), "\r\n", "\n"))
}
