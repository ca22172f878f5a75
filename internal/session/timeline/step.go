// Package timeline keeps each session's steps and turns as append-only JSON Lines.
package timeline

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/object"
)

// Kind says what made a step.
type Kind string

// The kinds of step.
const (
	Baseline   Kind = "baseline"
	Tool       Kind = "tool"
	External   Kind = "external"
	Checkpoint Kind = "checkpoint"
	Restored   Kind = "restore"
	Rerun      Kind = "rerun"
)

// Status says how a step ended.
type Status string

// The ways to end.
const (
	OK          Status = "ok"
	Error       Status = "error"
	Denied      Status = "denied"
	Interrupted Status = "interrupted"
	Background  Status = "background"
)

// MainBranch is the branch on which every session begins.
const MainBranch = "main"

// ShellCallPrefix begins the call id of a command that a person ran, not an agent.
const ShellCallPrefix = "run-"

// HookTool is the label of a step that holds what the user's own hooks did after a call or a turn.
const HookTool = "hook"

// MaxListed bounds Files and Skipped, so that one huge step cannot bloat the
// timeline. The snapshots hold the whole lists.
const MaxListed = 200

// Step is one line of the timeline, and what tm log --json prints.
type Step struct {
	Session string `json:"session"`
	N       int    `json:"n"`
	// Parent is the step before this one on its path; the baseline has none.
	Parent *int   `json:"parent,omitempty"`
	Branch string `json:"branch"`
	Turn   int    `json:"turn,omitempty"`
	// Host names the agent that made the call, if it is not Claude Code.
	Host string `json:"host,omitempty"`
	// Agent is the subagent that made the call, and Spawned the one that the call started.
	Agent   string    `json:"agent,omitempty"`
	Spawned string    `json:"spawned,omitempty"`
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	Tool    string    `json:"tool,omitempty"`
	CallID  string    `json:"call_id,omitempty"`
	// MessageID is the agent's id for the message that made the call, and Task for what it left running.
	MessageID string `json:"message_id,omitempty"`
	Task      string `json:"task,omitempty"`
	Doing
	// Target is one line on what the step was about: a path, a command, a checkpoint's text.
	Target string `json:"target,omitempty"`
	// Cwd is where the call began: relative to the project if inside it, and "" at its root.
	Cwd        string `json:"cwd,omitempty"`
	Status     Status `json:"status"`
	Exit       *int   `json:"exit,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`

	// Input and Result are masked and cut. The hashes and lengths are of the originals.
	Input      json.RawMessage `json:"input,omitempty"`
	InputHash  string          `json:"input_hash,omitempty"`
	InputLen   int             `json:"input_len,omitempty"`
	Result     string          `json:"result,omitempty"`
	ResultHash string          `json:"result_hash,omitempty"`
	ResultLen  int             `json:"result_len,omitempty"`
	// Lossy says that Input was masked or cut, and so must not be run again as it stands.
	Lossy bool `json:"lossy"`

	// Before and Snapshot differ by exactly the changes that the step owns.
	Before   object.ID `json:"before,omitzero"`
	Snapshot object.ID `json:"snapshot,omitzero"`
	// SnapshotMS is above zero when the step looked at the disk.
	SnapshotMS    float64 `json:"snapshot_ms,omitempty"`
	SnapshotError string  `json:"snapshot_error,omitempty"`
	// Expired says that Before, Snapshot or both were given up to keep the store under maxStoreSize.
	Expired bool `json:"expired,omitempty"`
	// Torn marks a baseline that a call ran into, or a call whose Before is only the
	// last snapshot that succeeded. Neither justifies a deletion.
	Torn bool `json:"torn,omitempty"`
	// Head is the project's own git HEAD.
	Head string `json:"head,omitempty"`
	// HeadBefore is set if HEAD moved during the step, and Moves says how.
	HeadBefore   string         `json:"head_before,omitempty"`
	Moves        []gitrepo.Move `json:"head_moves,omitempty"`
	Files        []File         `json:"files,omitempty"`
	FilesTotal   int            `json:"files_total,omitempty"`
	Skipped      []Skip         `json:"skipped,omitempty"`
	SkippedTotal int            `json:"skipped_total,omitempty"`
	Approximate  bool           `json:"approximate,omitempty"`
	// Ignored is the ignored files that the call changed or deleted. No snapshot has them.
	Ignored      []IgnoredChange `json:"ignored,omitempty"`
	IgnoredTotal int             `json:"ignored_total,omitempty"`
	// IgnoredKept counts those that have a copy, and KeptRecord names the list of the copies.
	IgnoredKept int    `json:"ignored_kept,omitempty"`
	KeptRecord  string `json:"kept_record,omitempty"`
	// Unstashed is the entries that the step took from git's stash, which its turn had not put there.
	Unstashed []string `json:"unstashed,omitempty"`
	// LostRepos is the repositories that the step removed or replaced, such as ".git". No snapshot holds them.
	LostRepos []Path `json:"lost_repos,omitempty"`
	// Source is the session that made an external step's changes, if known.
	Source string `json:"source,omitempty"`
	// Worktree is the linked worktree in whose own timeline the call is recorded.
	Worktree string `json:"worktree,omitempty"`
	// Elsewhere lists the roots of the other projects in which the call's step changed files.
	Elsewhere []string `json:"elsewhere,omitempty"`
	// Of is the step that a rerun repeated, as ID:N. An Isolated one ran against
	// the files as that step found them, so it says nothing of its own Snapshot.
	Of       string `json:"of,omitempty"`
	Isolated bool   `json:"isolated,omitempty"`

	Test    *Test    `json:"test,omitempty"`
	Restore *Restore `json:"restore,omitempty"`

	// Standing is never stored: package standing works it out for a step that changed files.
	Standing Standing `json:"standing,omitempty"`

	// Derived says that the record is of a release that kept no action, and no moves of HEAD.
	Derived bool `json:"-"`
}

// Ref returns the step as ID:N.
func (s *Step) Ref() string { return s.Session + ":" + strconv.Itoa(s.N) }

// ByAgent reports whether the step is an agent's call, and not a person's doing.
func (s *Step) ByAgent() bool { return s.Kind == Tool && !strings.HasPrefix(s.CallID, ShellCallPrefix) }

// OwnTurn is the turn whose work the step is, or 0. Turn alone does not say so:
// any other step carries the number of the last turn to have begun.
func (s *Step) OwnTurn() int {
	if !s.ByAgent() {
		return 0
	}
	return s.Turn
}

// Path is a path in a record. JSON cannot hold one that is not UTF-8, so that
// also goes in base64.
type Path struct {
	Text  string `json:"path"`
	Exact []byte `json:"path_b64,omitempty"`
}

// NewPath records path.
func NewPath(path string) Path { return Path{path, exact(path)} }

// Name returns the path's true bytes.
func (p Path) Name() string { return prefer(p.Exact, p.Text) }

// File is one change of a step.
type File struct {
	Path
	Change    string `json:"change"`
	From      string `json:"from,omitempty"`
	FromExact []byte `json:"from_b64,omitempty"`
}

// NewFile records a change; from is "" unless it is a rename.
func NewFile(path, change, from string) File {
	return File{NewPath(path), change, from, exact(from)}
}

// OldName returns the true bytes of a rename's old path.
func (f File) OldName() string { return prefer(f.FromExact, f.From) }

// Skip is a path that a step's snapshot does not hold.
type Skip struct {
	Path
	Reason string `json:"reason"`
}

func exact(path string) []byte {
	if utf8.ValidString(path) {
		return nil
	}
	return []byte(path)
}

func prefer(exact []byte, text string) string {
	if exact != nil {
		return string(exact)
	}
	return text
}

// plausible refuses a step number that only damage yields, and that counting on from could overflow.
func plausible(n int) bool { return n >= 0 && n < math.MaxInt32 }

// ShortID cuts the long id of a session or subagent, such as a UUID, to a prefix.
// A name that a person chose stays whole.
func ShortID(id string) string {
	const keep = 8
	if original, ok := strings.CutPrefix(id, pulledPrefix); ok {
		return pulledPrefix + ShortID(original)
	}
	if len(id) > 2*keep && strings.Trim(id, "0123456789abcdef-") == "" {
		return id[:keep]
	}
	return id
}
