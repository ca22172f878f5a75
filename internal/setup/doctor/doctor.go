// Package doctor checks everything that Time Machine depends on, and says how
// to fix what is wrong. It repairs nothing and starts no watcher.
package doctor

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/engine/settings"
	"timemachine/internal/upkeep/health"
)

// Status is how a check came out, or how grave a finding is.
type Status string

// The statuses, from best to worst. Only a Problem makes the whole report fail.
const (
	OK        Status = "ok"
	Unchecked Status = "unchecked"
	Warning   Status = "warning"
	Problem   Status = "problem"
)

var bestFirst = []Status{OK, Unchecked, Warning, Problem}

// Report is what tm doctor --json prints.
type Report struct {
	OK        bool    `json:"ok"`
	Problems  int     `json:"problems"`
	Warnings  int     `json:"warnings"`
	Unchecked int     `json:"unchecked"`
	Checks    []Check `json:"checks"`
}

// Check is one part of the set-up. Its status is that of its worst finding.
type Check struct {
	Name     string    `json:"name"`
	Status   Status    `json:"status"`
	Summary  string    `json:"summary,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
}

// Finding is something wrong, with its fix as the hints, or something that could not be checked.
type Finding struct {
	Status Status `json:"status"`
	health.Finding
}

// Add records a finding.
func (c *Check) Add(status Status, code, message string, hints ...string) {
	c.Findings = append(c.Findings, Finding{status, health.Finding{Code: code, Message: message, Hints: hints}})
}

// Setup is what to examine.
type Setup struct {
	Settings settings.Settings
	Root     string // the project
	Bin      string // the folder of the programs
	// Patience bounds the wait for each other program.
	Patience time.Duration
	// Spell writes the commands in hints.
	Spell fail.Speller
	// Env, if set, is the whole environment of those programs, and Input is what they read.
	Env   []string
	Input string
}

// Examine runs every check that is about no agent, and reports them with those of the agents.
func Examine(ctx context.Context, s Setup, agents ...Check) *Report {
	config, history, watcher := s.checkProject()
	r := &Report{Checks: slices.Concat(
		[]Check{s.checkGit(ctx), s.checkPrograms(ctx)}, agents, []Check{config, history, watcher, s.checkIsolation()},
	)}
	counts := map[Status]int{}
	for i := range r.Checks {
		c := &r.Checks[i]
		worst := 0
		for _, f := range c.Findings {
			worst = max(worst, slices.Index(bestFirst, f.Status))
			counts[f.Status]++
		}
		c.Status = bestFirst[worst]
	}
	r.Problems, r.Warnings, r.Unchecked = counts[Problem], counts[Warning], counts[Unchecked]
	r.OK = r.Problems == 0
	return r
}

// Reinstall names these programs by path, since PATH may lead to others.
func (s Setup) Reinstall() string { return shell.Join([]string{filepath.Join(s.Bin, "tm"), "install"}) }

func (s Setup) command(words ...string) string { return s.Spell(fail.TM(words...)) }
