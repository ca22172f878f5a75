package hookup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/session/timeline"
	"timemachine/internal/setup/doctor"
)

// Examine checks a connected agent: that its config is as install leaves it, and that its hook line records a call.
func (p Place) Examine(ctx context.Context, s doctor.Setup) doctor.Check {
	c := doctor.Check{Name: p.Agent.Name, Summary: p.Agent.Title + " in " + p.Folder}
	p.Project = s.Root
	fix := "run: " + p.installLine()
	if bin := p.ConnectedTo(); bin == "" {
		c.Add(doctor.Problem, "agent_stale", p.Path(ledgerName)+" is damaged", fix)
	} else if bin != p.Bin {
		p.Bin = bin
		s.CheckFolder(ctx, &c, bin, p.Agent.Title+" starts those; to have it start these, "+fix)
	}
	pending, err := p.prepare(p.Agent.Plan(p))
	if err != nil {
		c.Add(doctor.Problem, "agent_config", errors.Unwrap(err).Error(), "correct that file, then "+fix)
		return c
	}
	if files := pending.files(); len(files) > 0 {
		c.Add(doctor.Problem, "agent_stale", "the set-up is missing or out of date in "+doctor.Some(files), fix)
	}
	for _, n := range append(pending.notices, p.notices()...) {
		status := doctor.Warning
		if n.Stops {
			status = doctor.Problem
		}
		c.Add(status, n.Code, n.Message, n.Hint)
	}
	if slices.ContainsFunc(c.Findings, func(f doctor.Finding) bool { return f.Code == "agent_stale" }) {
		return c // the line that would be tried may not be the configured one
	}
	if err := p.trial(ctx, s); err != nil {
		c.Add(doctor.Problem, "agent_unrecorded", "its hook did not record a trial call: "+err.Error(), fix)
	} else {
		c.Summary += "; its hook recorded a trial call"
	}
	return c
}

// trial plays the agent's sample through the hook line, in a scratch project with a scratch store.
func (p Place) trial(ctx context.Context, s doctor.Setup) error {
	temp, err := os.MkdirTemp("", "tm-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	if temp, err = disk.RealPath(temp); err != nil {
		return err
	}
	const name = "trial.txt"
	s.Root = filepath.Join(temp, "project")
	if err := os.Mkdir(s.Root, disk.FolderPerm); err != nil {
		return err
	}
	// No variable of the agent that may be running the doctor, which could name a real project.
	s.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + temp, "TM_WORKSPACE=" + s.Root, "TM_WATCH=false"}
	send := func(payloads []string) error {
		for _, s.Input = range payloads {
			if _, err := s.Ask(ctx, "/bin/sh", "-c", p.lineFor(s.Input)); err != nil {
				return err
			}
		}
		return nil
	}
	file := filepath.Join(s.Root, name)
	before, after := p.Agent.Sample(s.Root, file)
	if err := errors.Join(send(before), os.WriteFile(file, []byte("trial\n"), disk.FilePerm), send(after)); err != nil {
		return err
	}
	said, err := s.Ask(ctx, p.Program("tm"), "log", "--json")
	if err != nil {
		return fmt.Errorf("%s left no history", p.Program("tm-hook"))
	}
	for line := range strings.Lines(said) {
		var step timeline.Step
		if json.Unmarshal([]byte(line), &step) == nil && step.Host == p.Agent.Name && step.Tool != "" && len(step.Files) == 1 && step.Files[0].Name() == name {
			return nil
		}
	}
	return errors.New("no step of this agent lists the file that it wrote")
}

// lineFor is the line configured for the event that payload names. A plugin has none, and starts the same program.
func (p Place) lineFor(payload string) string {
	for _, e := range p.Agent.Plan(p).Entries {
		if line := programIn(plain(e.Value)); e.Kind == Item && line != "" && strings.Contains(payload, strconv.Quote(e.Keys[len(e.Keys)-1])) {
			return line
		}
	}
	return p.HookLine()
}
