package record

import (
	"slices"
	"time"

	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

const (
	// receiptLife is far longer than an event and its second attempt take.
	receiptLife = 10 * time.Minute
	// recentReceipts are kept although their events were answered, since an answer can be lost on its way.
	recentReceipts = 8
	// maxReceipts bounds what recorders that died or ended can leave behind.
	maxReceipts = 64
)

// Delivery says how an event came. One whose sender gets no answer comes again,
// and that attempt goes on from the receipt that the first left.
type Delivery struct {
	// ID is the same at every attempt, and "" for an event that has only one.
	ID string
	// Resident names the process if it outlives the event. Otherwise it is "", and the rest is then unset.
	Resident string
	// Unanswered reports whether that process has yet to answer the event with this id.
	Unanswered func(id string) bool
	// Abandoned reports whether the sender has gone, so that nobody would read the answer.
	Abandoned func() bool
}

func (d Delivery) receipt(state *timeline.State) *timeline.Receipt {
	if i := slices.IndexFunc(state.Receipts, func(r timeline.Receipt) bool { return r.ID == d.ID }); i >= 0 {
		return &state.Receipts[i]
	}
	return nil
}

// sign adds the event's receipt to the state, with which it is saved or lost, and drops those that nobody will ask for.
func (d Delivery) sign(b *ledger.Book, todo *work) error {
	if d.ID == "" {
		return nil
	}
	state := b.State
	older := max(0, len(state.Receipts)-recentReceipts+1)
	state.Receipts = append(slices.DeleteFunc(state.Receipts[:older:older], d.spent), state.Receipts[older:]...)
	state.Receipts = append(state.Receipts[max(0, len(state.Receipts)-maxReceipts+1):], timeline.Receipt{
		ID: d.ID, Resident: d.Resident, Time: time.Now().Unix(),
		Begun: todo.begun, Arriving: todo.arriving, Ended: slices.Clone(todo.ended), Worktrees: todo.worktrees, Removed: todo.removed,
		Unbounded: todo.unbounded, SnapshotDue: todo.snapshotDue, Thorough: todo.thorough, HasNotice: todo.hasNotice,
	})
	if !slices.ContainsFunc(todo.ended, func(id string) bool { call := findCall(state, id); return call != nil && !call.Writes }) {
		return nil // any step waits for a snapshot, and the state is saved before that
	}
	return b.Save() // no step may be there without its receipt
}

func (d Delivery) spent(r timeline.Receipt) bool {
	return r.Resident == "" || r.Resident == d.Resident && !d.Unanswered(r.ID) || time.Since(time.Unix(r.Time, 0)) > receiptLife
}

// resume reports whether another attempt has noted the event. If so, todo is what that had left to do.
func (d Delivery) resume(state *timeline.State, todo *work) bool {
	left := d.receipt(state)
	if left == nil {
		return false
	}
	todo.snapshotWork = snapshotWork{
		begun: left.Begun, unbounded: left.Unbounded, snapshotDue: left.SnapshotDue, thorough: left.Thorough, overrun: state.Overrun,
	}
	todo.worktreeWork = worktreeWork{worktrees: left.Worktrees, turn: state.Turn, removed: left.Removed, arriving: left.Arriving}
	todo.hasNotice = left.HasNotice
	for _, id := range left.Ended {
		// One without an outcome is a later call, which has no id and asks for the same.
		if call := findCall(state, id); call != nil && call.Step.Status != "" {
			todo.ended = append(todo.ended, id)
		}
	}
	todo.away = awayCalls(state, todo)
	return true
}
