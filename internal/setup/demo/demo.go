// Package demo records a scripted agent that breaks a test in a scratch project,
// and has the real programs find the cause, take it out, undo a turn and fork.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"timemachine/internal/base/shell"
)

// Scene is one command and what it printed.
type Scene struct {
	Narration string `json:"narration"`
	Command   string `json:"command"`
	Output    string `json:"output"`
}

// Screen is where the scenes go.
type Screen struct {
	Columns int
	Colour  bool
	// Show is given each scene once its command has ended. An error ends the demo.
	Show func(Scene) error
}

// Play records the story and shows the scenes. It returns the step that the
// proof named, and fails unless the tests pass without that step.
func (s *Stage) Play(ctx context.Context, screen Screen) (step int, err error) {
	if err := s.record(ctx, story...); err != nil {
		return 0, err
	}
	colour := "never"
	if screen.Colour {
		colour = "always"
	}
	show := func(narration string, words ...string) error {
		program := words[0]
		if program == "tm" {
			program = filepath.Join(s.bin, program)
		}
		cmd := s.command(ctx, program, words[1:]...)
		cmd.Env = append(cmd.Env, "TM_FORMAT=tree", "TM_COLOR="+colour, "TM_WIDTH="+strconv.Itoa(screen.Columns))
		out, err := output(cmd)
		if err != nil {
			return err
		}
		return screen.Show(Scene{narration, shell.Join(words), out})
	}

	if err := show("A scripted agent has answered two prompts in a small shop, and now a test fails.", "tm", "log"); err != nil {
		return 0, err
	}
	if err := show("Which edit was it? The suspects are a quick guess from the changes.", "tm", "why"); err != nil {
		return 0, err
	}
	if err := show("To be sure, run the tests on past snapshots, away from the project.", "tm", "why", "--prove", "--yes"); err != nil {
		return 0, err
	}
	if step, err = s.provenStep(ctx); err != nil {
		return 0, err
	}
	if err := show("Take out that one step, and keep every edit made since.", "tm", "revert", strconv.Itoa(step), "--yes"); err != nil {
		return 0, err
	}
	if err := show("The tests pass again.", append([]string{"tm", "run", "--"}, strings.Fields(testLine)...)...); err != nil {
		return 0, err
	}
	if err := s.record(ctx, mishap); err != nil {
		return 0, err
	}
	if err := show("After one more prompt, the agent deletes the tests with rm.", "tm", "log", "--turns"); err != nil {
		return 0, err
	}
	if err := show("Undo takes out that whole turn.", "tm", "undo", "--yes"); err != nil {
		return 0, err
	}
	return step, show("Try another way from turn 1, in a second folder. A real agent's conversation comes too.", "tm", "fork", "t1", "../retry")
}

// provenStep asks for the proof again, as JSON. Most of its runs are remembered.
func (s *Stage) provenStep(ctx context.Context) (int, error) {
	out, err := output(s.command(ctx, filepath.Join(s.bin, "tm"), "why", "--prove", "--yes", "--json"))
	if err != nil {
		return 0, err
	}
	var answer struct{ Proof *struct{ Step int } }
	if err := json.Unmarshal([]byte(out), &answer); err != nil {
		return 0, fmt.Errorf("cannot read the proof: %w", err)
	}
	if answer.Proof == nil {
		return 0, errors.New("the proof names no step")
	}
	return answer.Proof.Step, nil
}
