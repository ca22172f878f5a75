//go:build host

package hosttest

import (
	"path/filepath"
	"testing"
)

func committed(t *testing.T) *Host {
	t.Parallel()
	h := New(t, map[string]string{"f": "one\n"})
	h.Must("sh", "-ec", "git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm first")
	return h
}

func TestACallIsUndoneInTheWorktreeThatItChanged(t *testing.T) {
	h := committed(t)
	beside := filepath.Join(filepath.Dir(h.Project), "w")
	h.Model.On("work", Bash("git worktree add -q ../w && git worktree add -q .worktrees/in"),
		Use("Write", Input{"file_path": beside + "/new", "content": "new\n"}), Bash("cd .worktrees/in && echo two >f"))
	h.Work("work")
	h.WantSteps("baseline", "Bash ok", "Write ok", "Bash ok")
	wantText(t, h.Must("tm", "log", "--json"), `"elsewhere":["`+beside+`"]`, `"elsewhere":["`+h.Abs(".worktrees/in")+`"]`)
	h.Must("sh", "-ec", "test -e ../w/new; grep two .worktrees/in/f")
	h.Must("tm", "-C", "../w", "undo", "--yes")
	h.Must("tm", "-C", ".worktrees/in", "undo", "--yes")
	h.Must("sh", "-ec", "test ! -e ../w/new; grep one .worktrees/in/f")
}

func TestExitWorktreeClosesTheTimelineThatItRemoves(t *testing.T) {
	h := committed(t)
	h.Flags = []string{"--allowedTools", "EnterWorktree,ExitWorktree"}
	h.Model.On("work", Use("EnterWorktree", Input{"name": "w"}), Bash("echo two >f"),
		Use("ExitWorktree", Input{"action": "remove", "discard_changes": true}))
	h.Work("work")
	h.Must("test", "!", "-e", ".claude/worktrees/w")
	// With the folder back, only the record can say that the session has ended.
	h.Must("git", "worktree", "add", "-q", ".claude/worktrees/w")
	wantText(t, h.Must("tm", "-C", ".claude/worktrees/w", "sessions", "--json"), `"state":"ended"`)
	wantText(t, h.Must("tm", "-C", ".claude/worktrees/w", "log", "--json"), `"tool":"ExitWorktree"`, "the worktree was removed")
}
