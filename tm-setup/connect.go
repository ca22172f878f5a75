package main

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/setup/claude"
	"timemachine/internal/setup/hookup"
	"timemachine/internal/setup/install"
	"timemachine/internal/ui/cli"
)

const claudeName = "claude"

// agentNames is the value of --agent. With none, a command is about every agent.
type agentNames []string

// check also puts the names in lower case.
func (names agentNames) check() error {
	known := []string{claudeName}
	for _, agent := range otherAgents {
		known = append(known, agent.Name)
	}
	for i, name := range names {
		if names[i] = strings.ToLower(name); !slices.Contains(known, names[i]) {
			return fail.Usage("--agent: no agent is called %q", name).Hint("choose from: %s", strings.Join(known, ", "))
		}
	}
	return nil
}

func (names agentNames) cover(name string) bool {
	return len(names) == 0 || slices.Contains(names, name)
}

// connected lists the places where an agent has been set up, whichever programs it starts.
func connected(where install.Installation) (places []hookup.Place) {
	for _, agent := range otherAgents {
		folders := where.AgentFolders(agent.Name)
		if usual, err := agent.At(os.Getenv("HOME"), where.Bin); err == nil && !slices.Contains(folders, usual.Folder) {
			folders = append(folders, usual.Folder)
		}
		for _, folder := range folders {
			if p := (hookup.Place{Agent: agent, Folder: folder, Bin: where.Bin}); p.Connected() {
				places = append(places, p)
			}
		}
	}
	return places
}

// choose returns the places to set up, and the agents that were found and could not be offered.
// New programs need every earlier set-up refreshed, named or not.
func (names agentNames) choose(env *cli.Env, where install.Installation, upgrade bool) (places []hookup.Place, found []string, err error) {
	if len(names) == 0 || upgrade {
		places = connected(where)
	}
	if _, absent := exec.LookPath(claudeName); absent != nil && slices.Contains(names, claudeName) {
		p, err := claude.Marketplace{Installation: where}.Declaration()
		if err != nil {
			return nil, nil, err
		}
		places = append(places, p)
	}
	for _, agent := range otherAgents {
		p, err := agent.At(os.Getenv("HOME"), where.Bin)
		switch named := slices.Contains(names, agent.Name); {
		case err != nil && named:
			return nil, nil, err
		case err != nil, slices.Contains(places, p):
		case named:
			places = append(places, p)
		case len(names) == 0 && p.Found():
			if yes, answered := env.Ask("Record " + agent.Title + " too? This adds to its config in " + words.Escape(p.Folder) + "."); yes {
				places = append(places, p)
			} else if !answered {
				found = append(found, agent.Name)
			}
		}
	}
	return places, found, nil
}

// agentChange is what install or uninstall did for one agent, as --json prints it.
type agentChange struct {
	Name    string          `json:"name"`
	Folder  string          `json:"folder"`
	Changed []string        `json:"changed"`
	Notices []hookup.Notice `json:"notices,omitempty"`

	agent *hookup.Agent
}

// forEach goes on after a failure, so that one agent's broken config holds up no other.
func forEach(places []hookup.Place, do func(hookup.Place) (hookup.Outcome, error)) (done []agentChange, err error) {
	for _, p := range places {
		if outcome, failure := do(p); failure != nil {
			err = errors.Join(err, failure)
		} else {
			done = append(done, agentChange{p.Agent.Name, p.Folder, outcome.Changed, outcome.Notices, p.Agent})
		}
	}
	return done, err
}

func connect(where install.Installation, places []hookup.Place) ([]agentChange, error) {
	return forEach(places, func(p hookup.Place) (hookup.Outcome, error) {
		if err := where.NoteAgent(p.Agent.Name, p.Folder); err != nil {
			return hookup.Outcome{}, unwritable(where, err)
		}
		return p.Connect()
	})
}

// disconnect leaves an agent that starts another installation's programs, unless it is named.
func (names agentNames) disconnect(env *cli.Env, where install.Installation) ([]agentChange, error) {
	var places []hookup.Place
	all := connected(where)
	if p, err := (claude.Marketplace{Installation: where}).Declaration(); err == nil && p.Connected() {
		all = append(all, p)
	}
	for _, p := range slices.Backward(all) {
		bin := p.ConnectedTo()
		if len(names) == 0 && bin != "" && bin != where.Bin && install.Beside(bin).Installed() {
			env.Warnf("%s starts the programs in %s, so its set-up stays", p.Agent.Title, bin)
		} else if names.cover(p.Agent.Name) {
			places = append(places, p)
		}
	}
	return forEach(places, hookup.Place.Disconnect)
}

func (a agentChange) printConnected(env *cli.Env) {
	if slices.ContainsFunc(a.Notices, func(n hookup.Notice) bool { return n.Stops }) {
		env.Printf("%s is set up in %s, but is not recorded yet.\n", a.agent.Title, words.Escape(a.Folder))
	} else {
		env.Printf("%s %s\n", env.Paint.Green(a.agent.Title+" is set up in "+words.Escape(a.Folder)+"."), a.agent.Next)
	}
}

func warnOfNotices(env *cli.Env, changes []agentChange) {
	for _, a := range changes {
		for _, n := range a.Notices {
			if env.Warnf("%s", n.Message); n.Hint != "" {
				env.Warnf("hint: %s", n.Hint)
			}
		}
	}
}

func offer(env *cli.Env, tm string, found []string) {
	line := []string{tm, "install"}
	for _, name := range found {
		line = append(line, "--agent", name)
	}
	env.Printf("Also found: %s. To record there too, run: %s\n", strings.Join(found, ", "), words.Escape(shell.Join(line)))
}
