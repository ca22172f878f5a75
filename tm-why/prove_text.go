package main

import (
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/secret"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/prove"
	"timemachine/internal/cause/why"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

// How much is shown; --json has the whole patch.
const (
	shownPatchLines  = 120
	shownOutputLines = 12
)

// proofReport is tm why's JSON with one of a preview, a proof, or why there is none.
type proofReport struct {
	*why.Report
	Command  string        `json:"command"`
	Mode     string        `json:"mode"`
	Preview  *proofPreview `json:"preview,omitempty"`
	Proof    *prove.Proof  `json:"proof,omitempty"`
	Unproven string        `json:"unproven,omitempty"`
	Range    []int         `json:"range,omitempty"`
}

type proofPreview struct {
	Snapshots int      `json:"snapshots"`
	Runs      int      `json:"runs"`
	Notes     []string `json:"notes"`
	Apply     string   `json:"apply"`
}

func (e *experiment) report() proofReport {
	r := proofReport{Command: e.shownLine(), Mode: e.setup.Mode}
	if e.answer != nil {
		r.Report = new(e.answer.Report())
	}
	return r
}

func (e *experiment) preview(env *cli.Env, apply string) error {
	snapshots, runs, err := e.Estimate()
	if err != nil {
		return err
	}
	if env.JSON {
		r := e.report()
		r.Preview = &proofPreview{snapshots, runs, e.setup.Notes, apply}
		return env.PrintJSON(r)
	}
	if e.answer != nil {
		teller{Answer: e.answer, env: env, st: e.history.Store}.printRuns()
		env.Printf("\n")
	}
	env.Printf("Would run  %s\n", env.Paint.Bold(words.Escape(e.shownLine())))
	if e.cwd != "" {
		env.Printf("in         %s\n", words.Escape(e.cwd))
	}
	env.Printf("against    %s, from step %d to %s\n", words.Count(snapshots, "snapshot"), e.Since, words.Escape(e.badName))
	say(env, "runs       ", "up to %d to find the step if every state builds, then 3 or more to narrow and confirm it", runs)
	if len(e.Carry) > 0 {
		say(env, "carrying   ", "%s back to earlier states, which may take more runs", strings.Join(e.Carry, ", "))
	}
	env.Printf("isolation  %s\n", e.setup.Mode)
	for _, note := range e.setup.Notes {
		say(env, "  - ", "%s", note)
	}
	env.Printf("\nNothing was run. To run it: %s\n", words.Escape(apply))
	return nil
}

// conclude prints a proof, or else why there is none.
func (e *experiment) conclude(env *cli.Env, found *prove.Findings) error {
	proof, unproven := append(found.Proofs, nil)[0], append(found.Unproven, nil)[0]
	r := e.report()
	if r.Proof = proof; proof == nil {
		r.Unproven, r.Range = unproven.Reason, unproven.Range
	}
	switch {
	case env.JSON:
		if err := env.PrintJSON(r); err != nil {
			return err
		}
	case proof != nil:
		e.printProof(env, proof)
	default:
		printUnproven(env, unproven)
	}
	if proof == nil {
		return fail.Status(fail.CodeFailed)
	}
	return nil
}

func printUnproven(env *cli.Env, u *prove.Unproven) {
	env.Printf("%s %s\n", env.Paint.Yellow("Unproven:"), env.Wrap(len("Unproven: "), u.Reason+"."))
	if len(u.Range) > 0 {
		env.Printf("The failure begins within %s.\n", stepList(u.Range))
	}
	lines := slices.Collect(strings.Lines(secret.Mask(u.Output)))
	if len(lines) > 0 {
		env.Printf("\nThat run's output ends:\n")
	}
	for _, line := range lines[max(0, len(lines)-shownOutputLines):] {
		printQuoted(env, plain, strings.TrimRight(line, "\r\n"))
	}
}

func (e *experiment) printProof(env *cli.Env, p *prove.Proof) {
	step, turn := p.Culprit, ""
	if p.Turn > 0 {
		turn = fmt.Sprintf(", in turn %d,", p.Turn)
	}
	env.Printf("%s %s\n", env.Paint.Green("Proven:"), env.Wrap(len("Proven: "), fmt.Sprintf("step %d%s broke %s.", p.Step, turn, e.broken(p))))
	if step.Kind == timeline.External {
		env.Printf("    changed outside the agent's calls\n")
	} else {
		env.Printf("    %s\n", fitted(env, 4, strings.TrimSpace(step.Tool+" "+step.Target)))
	}
	printPrompts(env, e.history.Store, step.Session, "    ", step)
	if step.Approximate {
		say(env, "    ", "It overlapped another call, which may have made these changes.")
	}
	switch {
	case len(p.Files) == 0:
		env.Printf("\nIt changed only folders.\n")
	case p.Minimal:
		env.Printf("\nThe smallest part of it that fails:\n\n")
	default:
		env.Printf("\nA part of it that fails; a smaller one may exist:\n\n")
	}
	printPatch(env, p.Patch)
	env.Printf("\n")
	if len(p.Carried) > 0 {
		say(env, "", "Every state was run with %s as the bad state has it.", strings.Join(p.Carried, ", "))
	}
	say(env, "", "Taking step %d out of the bad state %s.", p.Step, map[prove.Removal]string{
		prove.Passes:    "makes it pass",
		prove.StillBad:  "is not enough: it still fails",
		prove.Unclear:   "does not make it pass: it then fails in another way",
		prove.Conflicts: "conflicts with later changes, so that was not run",
		prove.Gone:      "changes nothing: later steps replaced its changes, and none was seen to pass",
	}[p.Without])
	if p.Without != prove.Passes {
		say(env, "", "So the failure begins there, but a later step may be what keeps it failing.")
	}
	if p.Unchecked > 0 {
		say(env, "", "%s could not be judged, so a later step may have repaired and broken it again.", words.Count(p.Unchecked, "later state"))
	}
	env.Printf("%s\n", env.Paint.Dim(words.Count(p.Runs, "run")+" over "+words.Count(p.Snapshots, "snapshot")+", isolated by "+e.setup.Mode+"."))
	args := []string{"revert", e.name(p.Step)}
	if live, _ := e.history.Ambiguous(); env.Session != "" || len(live) > 0 {
		args = append(args, "--session", e.history.Session.ID)
	}
	env.Printf("\nTo take it out: %s\n", words.Escape(env.Command(args...)))
}

// broken names what the proof found broken.
func (e *experiment) broken(p *prove.Proof) string {
	switch {
	case len(p.Failing) > shownTests:
		return strings.Join(p.Failing[:shownTests], ", ") + " and " + words.Count(len(p.Failing)-shownTests, "more test")
	case len(p.Failing) > 0:
		return strings.Join(p.Failing, ", ")
	case e.answer != nil:
		return "the test run"
	}
	return "the check"
}

func printPatch(env *cli.Env, text string) {
	lines := slices.Collect(strings.Lines(text))
	for _, line := range lines[:min(len(lines), shownPatchLines)] {
		paint := diffPaint(env, line)
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			paint = env.Paint.Bold
		}
		env.Printf("%s\n", paint(words.EscapeText(strings.TrimSuffix(line, "\n"))))
	}
	if more := len(lines) - shownPatchLines; more > 0 {
		env.Printf("… %s; --json has them all.\n", words.Count(more, "more line"))
	}
}
