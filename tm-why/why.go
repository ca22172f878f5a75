package main

import (
	"context"

	"timemachine/internal/cause/why"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

type whyCommand struct {
	Step   string `arg:"" optional:"" placeholder:"N" complete:"step,failing" help:"The failing test run or command; the last one if left out. With -, wait for steps on stdin."`
	Test   string `placeholder:"NAME" help:"Ask about this failing test only."`
	Good   string `placeholder:"STATE" help:"Compare with this state, which is known to be good."`
	Expect string `placeholder:"TEXT" help:"What the command should have printed."`
	proveFlags
}

func (*whyCommand) Help() string {
	return `Compares a failing test run, a failed command or a changed output with the last run that went well, and ranks the files that changed. It runs nothing, so the answer is a clue. --prove finds the step by experiment, and only previews without --yes.

Steps piped in narrow it: it explains the last failing run among them and, if they include edits, suspects only those.

Examples:
	tm why                      the last failing run
	tm why 12                   the run in step 12
	tm log | tail -8 | tm why   only the last eight steps
	tm why --prove --yes        run the tests against past snapshots
	tm why --run ./check.sh     preview a proof for any symptom`
}

func (c *whyCommand) Run(env *cli.Env) error {
	if proof, err := c.asked(); err != nil {
		return err
	} else if proof {
		return c.prove(env)
	}
	h, answer, err := c.explain(env)
	if err != nil {
		return err
	}
	if err := answer.Update(h.Store); err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(answer.Report())
	}
	var flags []string
	for _, flag := range [][]string{{"--test", c.Test}, {"--good", c.Good}, {"--expect", c.Expect}} {
		if flag[1] != "" {
			flags = append(flags, flag...)
		}
	}
	teller{answer, env, h.Store, env.Session != "" || answer.Failing.Session != h.Session.ID}.print(flags)
	return nil
}

func (c *whyCommand) explain(env *cli.Env) (*history.History, *why.Answer, error) {
	question := why.Question{Run: c.Step, Test: c.Test, Good: c.Good, Expect: c.Expect}
	if c.Step == "-" {
		question.Run = ""
	}
	piped, err := readPiped(env, c.Step == "-")
	if err != nil {
		return nil, nil, err
	}
	if piped.session != "" {
		env.Session = piped.session
	}
	question.Among = piped.steps
	h, err := env.Open()
	if err != nil {
		return nil, nil, err
	}
	h.ReachBack()
	answer, err := why.Explain(context.Background(), h, question)
	return h, answer, err
}
