package ledger

import (
	"os"
	"path/filepath"
	"slices"

	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/session/timeline"
)

// backgroundFile lists the ignored files as the last step left them, while a background command runs.
func (b *Book) backgroundFile() string { return filepath.Join(b.Dir, "ignored-background") }

// noteBackground makes an external step of the ignored files that changed between calls while
// a background command ran. It leaves them to any call that is running, which may have changed them.
func (b *Book) noteBackground() error {
	file := b.backgroundFile()
	list, _ := ignoredfiles.Load(file) // there is none unless such a command ran
	if len(list) == 0 || slices.ContainsFunc(b.State.Open, func(c timeline.Call) bool { return c.Writes }) {
		return nil
	}
	changes := list.Changes(b.store.Root)
	step := &timeline.Step{Kind: timeline.External, Before: b.State.Snapshot, Snapshot: b.State.Snapshot, Head: b.State.Head}
	if b.nameIgnored(step, file, changes); step.IgnoredTotal > 0 {
		if err := b.Append(step); err != nil {
			return err
		}
	}
	if len(b.State.Background) == 0 {
		_ = os.Remove(file) // else it goes with the session
	} else if len(changes) > 0 {
		b.reportIgnored(list.Accept(changes).Save(file))
	}
	return nil
}

// acceptInBackground keeps the changes that a step owns from being named again.
func (b *Book) acceptInBackground(owns func(path string) bool) {
	list, _ := ignoredfiles.Load(b.backgroundFile())
	if len(list) == 0 {
		return
	}
	for i, e := range list {
		if e.Kind == ignoredfiles.File && owns(e.Path) {
			list[i].Stat = ignoredfiles.StatFile(b.store.Root, e.Path)
		}
	}
	b.reportIgnored(list.Accept(nil).Save(b.backgroundFile()))
}
