package ledger

import (
	"slices"
	"time"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// claim says whose a changed path is.
type claim int

const (
	mine    claim = iota // the step's
	pending              // a running call's, to be claimed when it ends
	nobodys              // external
	unsure               // external, though a running call may have made it
)

// shares is the changes since the settled state, by owner.
type shares struct {
	own      []snapshot.Change
	external map[string][]snapshot.Change // by source session, "" if unknown
	// revealed are paths in own that nobody wrote: a rule just stopped ignoring them.
	revealed map[string]bool
	// hook is the step for the source hookSource.
	hook    *timeline.Step
	pending bool
	unsure  bool
	// moved says that the step accounts for a move of HEAD.
	moved bool
}

func (b *Book) share(settled, now *snapshot.Snapshot, looked time.Time, step *timeline.Step, claimOf func(string) claim) (shares, error) {
	split := shares{external: map[string][]snapshot.Change{}, revealed: map[string]bool{}}
	changes, _, err := snapshot.Compare(settled, now)
	if err != nil || len(changes) == 0 {
		return split, err
	}
	foreign, crowded := b.otherSessions(looked)
	// After a failed snapshot nobody knows who changed what.
	split.unsure = b.State.SnapshotError != "" || crowded
	isCall := step != nil && (step.Kind == timeline.Tool || step.Kind == timeline.Rerun)
	rules := newRuleChanges(settled, now, changes)
	hooks := hookJudge{Book: b, written: map[int][]string{}}
	for _, c := range changes {
		who, source := claimOf(c.Path), ""
		// A state between two owners must hold the files that its own rules cover,
		// or a restore to it would take them for created since, and delete them.
		// So a path that enters or leaves coverage goes with the rule that moved it.
		owner, crossed := rules.behind(c)
		switch {
		case crossed && owner.Path != "":
			split.revealed[c.Path] = c.Old.IsZero() && who != mine
			who = claimOf(owner.Path)
		case crossed && c.New.IsZero() && step != nil:
			who, owner = mine, c
		default:
			owner = c
		}
		if other, ok := foreign[owner.Path]; ok && other.file == owner.New && (step == nil || step.Kind != timeline.Restored) {
			if isCall && who == mine {
				step.Approximate = true
			}
			if other.exact {
				who, source = nobodys, other.session
			} else if who == nobodys {
				who = unsure
			}
		}
		unclaimed := who == nobodys || who == mine && step.Kind == timeline.Checkpoint
		if unclaimed && source == "" && hooks.owns(c) {
			who, source, split.hook = nobodys, hookSource, hooks.step
		}
		switch who {
		case mine:
			split.own = append(split.own, c)
		case pending:
			split.pending = true
		case nobodys, unsure:
			split.external[source] = append(split.external[source], c)
			split.unsure = split.unsure || who == unsure
		}
	}
	if isCall && len(split.own) > 0 && step.Action != timeline.Edit && (crowded || len(b.State.Background) > 0) {
		step.Approximate = true
	}
	return split, nil
}

// ruleChanges tells which changes come of a change in what is covered.
type ruleChanges struct {
	was, is *snapshot.Coverage
	files   map[string]snapshot.Change // a changed rule file, by its folder
}

func newRuleChanges(from, to *snapshot.Snapshot, changes []snapshot.Change) ruleChanges {
	r := ruleChanges{from.Coverage(), to.Coverage(), map[string]snapshot.Change{}}
	for _, c := range changes {
		if snapshot.IsRuleFile(c.Path) {
			r.files[snapshot.Parent(c.Path)] = c
		}
	}
	return r
}

// behind reports whether c is a path entering or leaving coverage, and returns
// the nearest changed rule file above it, if there is one.
func (r ruleChanges) behind(c snapshot.Change) (rule snapshot.Change, crossed bool) {
	var gap string
	if c.Old.IsZero() {
		gap, _ = r.was.Gap(c.Path, false)
	} else if c.New.IsZero() {
		gap, _ = r.is.Gap(c.Path, false)
	}
	for dir := c.Path; gap == snapshot.Ignored && dir != "" && rule.Path == ""; {
		dir = snapshot.Parent(dir)
		rule = r.files[dir]
	}
	return rule, gap != ""
}

// listed returns the step's own changes as it should name them.
func (s shares) listed() []snapshot.Change {
	return slices.DeleteFunc(slices.Clone(s.own), func(c snapshot.Change) bool { return s.revealed[c.Path] })
}
