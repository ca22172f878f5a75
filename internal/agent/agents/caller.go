package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/term"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/agent/claude"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// A prompt hook learns from its payload what Claude Code says in variables, and passes it on in these.
const (
	agentVariable   = "TM_AGENT"
	sessionVariable = "TM_AGENT_SESSION"
	rootVariable    = "TM_AGENT_ROOT"
)

// Variables make Caller name the agent of e, in a program that answers its Command.
func Variables(e *event.Event, root string) []string {
	return []string{agentVariable + "=" + e.Host, sessionVariable + "=" + e.Session, rootVariable + "=" + root}
}

// Caller returns what is known of the agent that started this process, if one did.
func Caller() event.Caller {
	if a, ok := Find(os.Getenv(agentVariable)); ok {
		return introduce(a, event.Caller{Name: a.Profile().Title, Session: os.Getenv(sessionVariable), Root: os.Getenv(rootVariable)})
	}
	marked := Marked()
	// Claude Code gives some of what it starts only the session or the project.
	if c := introduce(claude.Adapter{}, claude.Adapter{}.Caller()); len(marked) == 0 || c.Name == "" && c.Session != "" {
		marked = slices.Insert(marked, 0, c)
	}
	if len(marked) > 1 {
		// One agent was started from another's shell, and has inherited its variables.
		for _, program := range ancestors() {
			if i := slices.IndexFunc(marked, func(c event.Caller) bool { return strings.Contains(program, nameOf(c)) }); i >= 0 {
				return marked[i]
			}
		}
	}
	return marked[len(marked)-1]
}

// Marked returns each agent that has marked this process's environment as its own.
func Marked() (callers []event.Caller) {
	for _, a := range adapters {
		if c := a.Caller(); c.Name != "" {
			callers = append(callers, introduce(a, c))
		}
	}
	return callers
}

func introduce(a adapter.Adapter, c event.Caller) event.Caller {
	profile := a.Profile()
	if c.Slash = profile.Slash; profile.Name != Claude {
		c.Host, c.Session = profile.Name, timeline.FitID(c.Session)
	}
	return c
}

func nameOf(c event.Caller) string {
	if c.Host == "" {
		return Claude
	}
	return c.Host
}

// InShell reports whether an agent seems to have run this program. A person in a terminal that Claude Code
// opened has its variables too, but also a keyboard. The other agents can give their models a terminal.
func InShell() bool {
	return slices.ContainsFunc(Marked(), func(c event.Caller) bool { return c.Host != "" || !term.IsTerminal(int(os.Stdin.Fd())) })
}

// ancestors names the programs above this one, nearest first. Of a script, it gives the path.
var ancestors = sync.OnceValue(func() (programs []string) {
	table, _ := exec.Command("ps", "-A", "-ww", "-o", "pid=,ppid=,args=").Output() // without it, any of the agents will do
	rows := map[string][]string{}
	for line := range strings.Lines(string(table)) {
		if row := strings.Fields(line); len(row) > 2 {
			rows[row[0]] = row[1:]
		}
	}
	for row := rows[strconv.Itoa(os.Getppid())]; row != nil && len(programs) < len(rows); row = rows[row[0]] {
		program := filepath.Base(row[1])
		if i := slices.IndexFunc(row[2:], func(word string) bool { return word[0] != '-' }); i >= 0 && (program == "node" || program == "bun") {
			program = row[2+i]
		}
		programs = append(programs, program)
	}
	return programs
})
