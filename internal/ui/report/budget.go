package report

// Limits on one thing, whatever the size of the session.
const (
	minLineCost   = 16       // what the shortest line of a diff counts for, since each takes a browser as long to draw
	maxLineBytes  = 500      // of a diff's line
	maxHunksBytes = 32 << 10 // of one file's diff
	maxFileBytes  = 4 << 20  // of a file that is compared at all
	maxFailing    = 30       // names of failing tests in a step
	maxSkips      = 20
	maxBlamed     = 12 // steps of a suspect
)

// limits keep the page quick to write and to open.
type limits struct {
	fileQuota // of the steps
	// more is for the files of a step beyond those; session and turns, for the net changes.
	more, session, turns fileQuota
	texts                quota // bytes of inputs, results and skipped paths
	// Rankings stop at a number and at an amount of work. A clock would make the page depend on the machine's load.
	rankings, rankingWork int
}

// A ranking's work is counted in bytes of code read.
const (
	workPerEntry       = 16      // going past a step or a path takes as long as reading so many
	workPerChangedByte = 3       // a change is also compared
	maxRankedContext   = 2 << 20 // what a ranking reads at most of the files that did not change
)

// quota is how much one step may have, and all of them together.
type quota struct{ step, total int }

// fileQuota bounds lists of changed files.
type fileQuota struct {
	paths quota // files listed
	diffs quota // bytes of hunks
	reads quota // bytes of files read to make them
}

type fileBudget struct{ paths, diffs, reads *budget }

func (q fileQuota) among(lists int) fileBudget {
	return fileBudget{q.paths.among(lists), q.diffs.among(lists), q.reads.among(lists)}
}

func pageLimits() limits {
	return limits{
		fileQuota: fileQuota{paths: quota{200, 20_000}, diffs: quota{128 << 10, 6 << 20}, reads: quota{16 << 20, 256 << 20}},
		more:      fileQuota{paths: quota{50_000, 50_000}, diffs: quota{512 << 10, 1 << 20}, reads: quota{4 << 20, 16 << 20}},
		session:   fileQuota{paths: quota{2000, 2000}, diffs: quota{2 << 20, 2 << 20}, reads: quota{32 << 20, 32 << 20}},
		turns:     fileQuota{paths: quota{500, 20_000}, diffs: quota{256 << 10, 2 << 20}, reads: quota{16 << 20, 32 << 20}},
		texts:     quota{step: 32 << 10, total: 6 << 20},
		rankings:  300, rankingWork: 192 << 20,
	}
}

// budget shares out a quota. Half of it is held back in equal parts, so that
// every step gets something; the other half goes to those that ask first.
type budget struct {
	quota
	// reserve is held back for each of the steps that are waiting.
	reserve, waiting int
}

func (q quota) among(steps int) *budget {
	return &budget{quota: q, reserve: min(q.step, max(1, q.total/2/max(1, steps))), waiting: steps}
}

// next returns how much the next step may spend.
func (b *budget) next() int {
	b.waiting--
	return min(b.step, max(b.reserve, b.total-b.reserve*b.waiting))
}

func (b *budget) spend(n int) { b.total -= n }
