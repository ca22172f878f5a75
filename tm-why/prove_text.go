package main

import (
	"cmp"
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
	Command string `json:"command"`
	// Narrowed is the command for only the failing tests, and Omitted what the recorded line had besides the check.
	Narrowed string        `json:"narrowed,omitempty"`
	Omitted  []string      `json:"omitted,omitempty"`
	Mode     string        `json:"mode"`
	Guarded  bool          `json:"guarded"`
	Preview  *proofPreview `json:"preview,omitempty"`
	Proof    *prove.Proof  `json:"proof,omitempty"`
	Unproven string        `json:"unproven,omitempty"`
	Range    []int         `json:"range,omitempty"`
	// Proofs has one for each cause, of which Proof is the first, and Open says why the other tests have none.
	Proofs []*prove.Proof    `json:"proofs,omitempty"`
	Open   []*prove.Unproven `json:"open,omitempty"`
	// LockFiles changed, though every state was run with today's dependencies.
	LockFiles []string `json:"lock_files,omitempty"`
	Runs      int      `json:"runs,omitempty"`
}

func (e *experiment) report() proofReport {
	r := proofReport{Command: secret.Mask(e.line), Narrowed: secret.Mask(e.narrow), Mode: e.setup.Mode, Guarded: e.setup.Guarded}
	for _, part := range e.omitted {
		r.Omitted = append(r.Omitted, secret.Mask(part))
	}
	if e.answer != nil {
		r.Report = new(e.answer.Report())
	}
	return r
}

// conclude prints the proofs, and why the other tests have none.
func (e *experiment) conclude(env *cli.Env, found *prove.Findings) error {
	found.Runs += e.seconds
	for _, p := range found.Proofs {
		p.Runs = found.Runs
	}
	r := e.report()
	r.Proofs, r.Open, r.LockFiles, r.Runs = found.Proofs, found.Unproven, found.Locks, found.Runs
	var status error
	if len(found.Proofs) > 0 {
		r.Proof = found.Proofs[0]
	} else {
		r.Unproven, r.Range, status = found.Unproven[0].Reason, found.Unproven[0].Range, fail.Status(fail.CodeFailed)
	}
	if env.JSON {
		return cmp.Or(env.PrintJSON(r), status)
	}
	gap := ""
	for _, p := range found.Proofs {
		env.Printf("%s", gap)
		e.printProof(env, p)
		gap = "\n"
	}
	for _, u := range found.Unproven {
		env.Printf("%s", gap)
		printUnproven(env, u, len(found.Proofs)+len(found.Unproven) > 1)
		gap = "\n"
	}
	if len(found.Locks) > 0 {
		env.Printf("\n")
		say(env, "", "%s changed, but every state was run with the dependencies that are installed today. A fault in a dependency would not show.", strings.Join(found.Locks, ", "))
	}
	if guard := e.setup.Guard(); guard != "" {
		env.Printf("\n")
		say(env, "", "%s", guard)
	}
	if p := r.Proof; p != nil {
		env.Printf("\n%s\n", env.Paint.Dim(words.Count(p.Runs, "run")+" over "+words.Count(p.Snapshots, "snapshot")+", isolated by "+e.setup.Mode+"."))
	}
	return status
}

func printUnproven(env *cli.Env, u *prove.Unproven, named bool) {
	reason := u.Reason + "."
	if named && len(u.Tests) > 0 {
		reason = "for " + testList(u.Tests) + ", " + reason
	}
	env.Printf("%s %s\n", env.Paint.Yellow("Unproven:"), env.Wrap(len("Unproven: "), reason))
	var within []string
	if len(u.Earlier) > 0 {
		within = append(within, strings.Join(u.Earlier, ", "))
	}
	if len(u.Range) > 0 {
		within = append(within, stepList(u.Range))
	}
	if len(within) > 0 {
		say(env, "", "The failure begins within %s.", strings.Join(within, " and "))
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
	name, turn, others := e.stepOf(p.Edit), "", make([]string, len(p.With))
	if p.Turn > 0 {
		turn = fmt.Sprintf(", in turn %d,", p.Turn)
	}
	claim := fmt.Sprintf("step %s%s broke %s", name, turn, e.broken(p))
	for i, edit := range p.With {
		others[i] = "step " + e.stepOf(edit)
	}
	if len(others) > 0 {
		claim += ", together with " + strings.Join(others, " and ")
	}
	env.Printf("%s %s\n", env.Paint.Green("Proven:"), env.Wrap(len("Proven: "), claim+"."))
	e.printStep(env, p.Culprit)
	switch {
	case len(p.Files) == 0:
		env.Printf("\nIt changed only folders.\n")
	case p.Minimal:
		env.Printf("\nThe smallest part of it that fails:\n\n")
	default:
		env.Printf("\nA part of it that fails; a smaller one may exist:\n\n")
	}
	printPatch(env, p.Patch)
	for i, edit := range p.With {
		env.Printf("\nWith this, of %s:\n", words.Escape(others[i]))
		e.printStep(env, edit.Culprit)
		env.Printf("\n")
		printPatch(env, edit.Patch)
	}
	env.Printf("\n")
	switch {
	case p.Together:
		say(env, "", "These edits fail only together, so the mistake may be in any of them.")
	case len(p.With) > 0:
		say(env, "", "The runs could not tell these edits apart, so the mistake may be in any of them.")
	}
	if p.InCheck {
		say(env, "", "This changes the check itself, which then fails on the older code too. Either the change is wrong, or it shows a fault that is older than the states tried.")
	}
	if len(p.Carried) > 0 {
		say(env, "", "Every state was run with the check as the bad state has it, from %s.", strings.Join(p.Carried, ", "))
	}
	say(env, "", "Taking step %s out of the bad state %s.", name, map[prove.Removal]string{
		prove.Passes:    "makes it pass",
		prove.StillBad:  "is not enough: it still fails",
		prove.Unclear:   "was not seen to make it pass: it then fails in another way, or does not run",
		prove.Conflicts: "conflicts with later changes, so that was not run",
		prove.Gone:      "changes nothing: later steps replaced its changes, and kept the failure",
	}[p.Without])
	if _, borrowed := e.history.Store.Borrowed[p.Culprit.Session]; borrowed {
		env.Printf("%s: %s\n", beforeFork, words.Escape(env.Command("show", name, "--patch")))
		return
	}
	args := []string{"revert", name}
	if live, _ := e.history.Ambiguous(); env.Session != "" || len(live) > 0 {
		args = append(args, "--session", e.history.Session.ID)
	}
	env.Printf("To take it out: %s\n", words.Escape(env.Command(args...)))
}

// stepOf names an edit's step as other verbs take it.
func (e *experiment) stepOf(edit prove.Edit) string {
	if edit.Session != e.history.Session.ID {
		return edit.Culprit.Ref()
	}
	return fmt.Sprint(edit.Step)
}

func (e *experiment) printStep(env *cli.Env, step *timeline.Step) {
	if step.Kind == timeline.External {
		env.Printf("    changed outside the agent's calls\n")
	} else {
		env.Printf("    %s\n", fitted(env, 4, strings.TrimSpace(step.Tool+" "+step.Target)))
	}
	printPrompts(env, e.history.Store, step.Session, "    ", step)
	if step.Approximate {
		say(env, "    ", "It overlapped another call, which may have made these changes.")
	}
}

// broken names what the proof found broken.
func (e *experiment) broken(p *prove.Proof) string {
	switch {
	case len(p.Failing) > 0:
		return testList(p.Failing)
	case e.answer != nil && e.answer.Failing.Test != nil:
		return "the test run"
	}
	return "the check"
}

func testList(tests []string) string {
	if len(tests) > shownTests {
		return strings.Join(tests[:shownTests], ", ") + " and " + words.Count(len(tests)-shownTests, "more test")
	}
	return strings.Join(tests, ", ")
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
