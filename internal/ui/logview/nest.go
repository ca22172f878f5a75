package logview

import (
	"cmp"
	"slices"

	"timemachine/internal/cause/why"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// node is one row of the tree.
type node struct {
	step *timeline.Step
	// open is a call that has no number yet; standIn, a subagent whose call is not shown.
	open, standIn bool
	stretch       stretch
	// skips is what the step has to report of its Skipped; moreSkips were only counted.
	skips     []timeline.Skip
	moreSkips int
	// fixes is the failing run that the step helped to put right, or 0.
	fixes int
	// newHead says that the project's git HEAD has moved since the step before.
	newHead bool

	parent   *node
	children []*node
}

// stretch is a run of steps, each the parent of the next, on one branch.
type stretch struct {
	branch string
	forked bool
	from   int
}

// group is the rows under one heading. Turn 0 has none.
type group struct {
	turn    int
	stretch stretch
	nodes   []*node
}

// nodes makes a row of each step and open call, knowing what came before it.
func (w *Window) nodes() []*node {
	var nodes []*node
	var looked *timeline.Step
	head := ""
	fixes := why.FixingSteps(w.root, w.around)
	at, next := stretch{branch: timeline.MainBranch}, 0
	for i := range w.around {
		step := &w.around[i]
		if step.Parent != nil && (*step.Parent != step.N-1 || step.Branch != at.branch) {
			// Where the branch of the first step read began is not known.
			at = stretch{branch: step.Branch, forked: i > 0 || *step.Parent != step.N-1, from: *step.Parent}
		}
		if next < len(w.Steps) && w.Steps[next].N == step.N {
			n := &node{step: step, stretch: at, fixes: fixes[step.N], newHead: head != "" && step.Head != "" && step.Head != head}
			n.skips, n.moreSkips = newSkips(step, looked)
			nodes, next = append(nodes, n), next+1
		}
		head = cmp.Or(step.Head, head)
		if step.SnapshotMS > 0 {
			looked = step
		}
	}
	for i := range w.open {
		nodes = append(nodes, &node{step: &w.open[i].Step, open: true, stretch: at})
	}
	return nodes
}

// newSkips leaves out the paths that the snapshot before skipped too, unless the step wrote to them.
func newSkips(step, looked *timeline.Step) (skips []timeline.Skip, more int) {
	if looked == nil {
		looked = &timeline.Step{}
	}
	for _, skip := range step.Skipped {
		known := slices.ContainsFunc(looked.Skipped, func(s timeline.Skip) bool { return s.Name() == skip.Name() && s.Reason == skip.Reason })
		if step.HasKept(skip.Name()) {
			continue
		}
		if !known || skip.Reason == snapshot.Ignored || skip.Text == step.Target {
			skips = append(skips, skip)
		}
	}
	if step.SkippedTotal > len(step.Skipped) {
		more = max(0, step.SkippedTotal-looked.SkippedTotal-len(skips))
	}
	return skips, more
}

// nest puts each subagent's steps under the call that started it, and returns the rest.
func (w *Window) nest(nodes []*node) (roots []*node) {
	spawners := map[string][]*node{}
	for _, n := range nodes {
		if agent := n.step.Spawned; agent != "" {
			spawners[agent] = append(spawners[agent], n)
		}
	}
	if agent, call := w.runningAgent(nodes); call != nil {
		spawners[agent] = []*node{call}
	}
	type place struct {
		agent string
		turn  int
	}
	standIns := map[place]*node{}
	for _, n := range nodes {
		agent := n.step.Agent
		if agent == "" {
			roots = append(roots, n)
			continue
		}
		parent := spawnerOf(n, spawners[agent])
		if parent == nil || parent.within(n) {
			at := place{agent, n.step.Turn}
			if parent = standIns[at]; parent == nil {
				step := &timeline.Step{Kind: timeline.Tool, Tool: "subagent", Target: timeline.ShortID(agent), Turn: at.turn}
				parent = &node{step: step, standIn: true, stretch: n.stretch}
				standIns[at], roots = parent, append(roots, parent)
			}
		}
		n.parent, parent.children = parent, append(parent.children, n)
	}
	return roots
}

func (n *node) within(other *node) bool {
	return n != nil && (n == other || n.parent.within(other))
}

// spawnerOf chooses among the calls that ran one subagent. A call in the
// background closes before the subagent's steps, and any other after them.
func spawnerOf(n *node, calls []*node) *node {
	var earlier *node
	for _, call := range calls {
		if call.open || !n.open && call.step.N > n.step.N {
			if earlier != nil && earlier.step.Status == timeline.Background && (call.step.Status == timeline.Background || call.step.Turn > n.step.Turn) {
				return earlier
			}
			return call
		}
		earlier = call
	}
	return earlier
}

// runningAgent pairs an open call with its subagent. The host names the subagent
// only when the call ends, so this is known only while there is one of each.
func (w *Window) runningAgent(nodes []*node) (agent string, call *node) {
	for _, n := range nodes {
		if n.open && n.step.Spawned == "" && n.step.Action == timeline.Spawn {
			if call != nil {
				return "", nil
			}
			call = n
		}
	}
	if call == nil {
		return "", nil
	}
	accounted := map[string]bool{"": true, call.step.Agent: true}
	for i := range w.around {
		accounted[w.around[i].Spawned] = true
	}
	for _, n := range nodes {
		if id := n.step.Agent; !accounted[id] && n.step.Turn >= call.step.Turn && !slices.Contains(w.State.Detached, id) {
			if agent != "" && agent != id {
				return "", nil
			}
			agent = id
		}
	}
	if agent == "" {
		return "", nil
	}
	return agent, call
}

// groups cuts the rows at each change of turn or branch. What follows a turn's
// last call, such as a restore, was not the agent's doing and stands apart.
func groups(roots []*node) []group {
	turns := make([]int, len(roots))
	turn := 0
	for i, n := range slices.Backward(roots) {
		if n.step.ByAgent() {
			turn = n.step.Turn
		}
		if n.step.Turn == turn {
			turns[i] = turn
		}
	}
	var all []group
	for i, n := range roots {
		if i == 0 || turns[i] != turns[i-1] || n.stretch != roots[i-1].stretch {
			all = append(all, group{turn: turns[i], stretch: n.stretch})
		}
		last := &all[len(all)-1]
		last.nodes = append(last.nodes, n)
	}
	return all
}
