package hookup

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"timemachine/internal/setup/configfile"
	"timemachine/internal/upkeep/health"
)

// Silences reads what keeps a connected agent from running our hooks. It starts no program, since tm status asks.
// It goes by what install wrote, so a set-up that is merely out of date is no finding.
func (p Place) Silences() (found []health.Silence) {
	l := p.ledger()
	if l.Bin != "" {
		p.Bin = l.Bin
	}
	notices := p.notices()
	gone := func(file, what string) {
		notices = append(notices, Notice{Code: "hooks_missing", Stops: true, Files: []string{file},
			Message: p.Agent.Title + " is not recorded: " + what, Hint: "run: tm install --agent " + p.Agent.Name})
	}
	if _, err := exec.LookPath(p.Program("tm-hook")); err != nil {
		gone("", "its hooks start "+p.Program("tm-hook")+", which is missing")
	}
	for _, file := range p.Agent.Plan(p).Files {
		if path := p.Path(file.Name); p.namesPrograms(file.Content) {
			if f, err := configfile.Open(path); err != nil || !f.Existed {
				gone(path, path+" is missing")
			} else if sum(f.Was) != l.Files[file.Name] && !p.namesPrograms(f.Was) {
				gone(path, path+" no longer starts Time Machine")
				notices[len(notices)-1].Hint = "move that file out of the way, then " + notices[len(notices)-1].Hint
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Configs)) {
		if events, err := l.Configs[name].lostHooks(p.Path(name)); err != nil {
			notices = append(notices, Notice{Code: "agent_config", Stops: true, Files: []string{p.Path(name)},
				Message: p.Agent.Title + "'s hooks cannot be read: " + err.Error(), Hint: "correct that file"})
		} else if len(events) > 0 {
			gone(p.Path(name), p.Path(name)+" has lost Time Machine's hook for "+strings.Join(events, ", "))
		}
	}
	for _, n := range notices {
		if n.Stops {
			finding := health.Finding{Code: n.Code, Message: n.Message, Hints: []string{n.Hint}}
			found = append(found, health.Silence{Finding: finding, Agent: p.Agent.Name, Since: Written(n.Files...)})
		}
	}
	return found
}

// lostHooks lists the events that install hooked in the file, and at which nothing starts our programs any more.
func (c *config) lostHooks(path string) (events []string, err error) {
	if c == nil || !slices.ContainsFunc(c.Entries, func(e Entry) bool { return e.Kind == Item }) {
		return nil, nil
	}
	var values map[string]any
	if err := Read(path, &values); err != nil {
		return nil, err
	}
	for _, e := range c.Entries {
		if list, _ := configfile.Lookup(values, e.Keys); e.Kind == Item && len(e.Keys) > 0 && programIn(list) == "" {
			events = append(events, e.Keys[len(e.Keys)-1])
		}
	}
	return events, nil
}

// Written is when the latest of the files was. If none exists, there is no telling, and it is now.
func Written(files ...string) (latest time.Time) {
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	if latest.IsZero() {
		return time.Now()
	}
	return latest
}
