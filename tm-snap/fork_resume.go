package main

import (
	"os"
	"os/exec"
	"syscall"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/shell"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/fork"
	"timemachine/internal/session/origin"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

// resume becomes the agent, in the fork's folder.
func resume(env *cli.Env, id string) error {
	if env.Slash {
		return fail.Usage("an agent needs a terminal of its own").Hint("run this command in another one")
	}
	root, made, err := origin.Find(store.At(env.Project()), id)
	if err != nil {
		return err
	}
	if err := os.Chdir(root); err != nil {
		return fail.New("cannot enter the fork: %w", err).Hint("if you moved it, run %s there, and then this command", fail.TM("status"))
	}
	if len(made.Resume) == 0 {
		return fail.New("the fork in %q was made from a session with no agent", root).Hint("start one there")
	}
	var argv []string
	for _, word := range made.Resume {
		argv = append(argv, string(word))
	}
	agent, err := exec.LookPath(argv[0])
	if err == nil {
		err = os.Setenv("PWD", root)
	}
	if err == nil {
		err = syscall.Exec(agent, argv, os.Environ())
	}
	return fail.New("cannot start the agent: %w", err).Hint("in %q, run: %s", root, shell.Join(argv))
}

// shortResume is a line that does what the agent's own command does, or "" if there is none.
func shortResume(f *fork.Folder) string {
	tm, err := program.Sibling("tm")
	if err != nil {
		return ""
	}
	// It may not be on PATH, and other tools are called tm too.
	if found, err := exec.LookPath("tm"); err == nil && store.Resolve(found) == store.Resolve(tm) {
		tm = "tm"
	}
	id := timeline.ShortID(f.Session)
	if _, _, err := origin.Find(store.At(settings.Load(), f.Root), id); err != nil {
		id = f.Session
	}
	return shell.Join([]string{tm, "fork", "--resume", id})
}
