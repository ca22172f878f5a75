package hook

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
)

const (
	// placesName is the folder, beside the stores, of the places of running sessions.
	placesName = ".sessions"
	placeLife  = 30 * 24 * time.Hour
	// maxNesting ends a circle of subagents.
	maxNesting = 16
)

// place is what an agent says only once about a session, and every event needs in order to find its timeline.
type place struct {
	Root   string `json:"root,omitempty"`
	Parent string `json:"parent,omitempty"`
}

func (h *Hook) placeFile(session string) string {
	return filepath.Join(h.settings.StoreDir, placesName, h.Event.Host+"-"+session)
}

func (h *Hook) placeOf(session string) (p place) {
	if data, err := disk.ReadSmall(h.placeFile(session)); err == nil {
		_ = json.Unmarshal(data, &p) // a damaged one is written anew
	}
	return p
}

// locate gives the event the session and the root in which it belongs, and notes what there is to remember.
func (h *Hook) locate() {
	e := h.Event
	own, known := e.Session, h.placeOf(e.Session)
	at := known
	at.Parent = cmp.Or(e.Parent, at.Parent)
	top := at
	for n := 0; top.Parent != "" && top.Parent != own && n < maxNesting; n++ {
		e.Session = top.Parent
		top = h.placeOf(e.Session)
	}
	if e.Session != own {
		asSubagent(e, own, at.Parent)
	}
	switch {
	case e.Root != "":
	case top.Root != "" && (e.Kind != event.SessionStart || e.Origin == event.Compacted):
		e.Root = top.Root
	case len(e.Calls) > 0:
		// The session's start was missed, and a call may run in any folder.
		e.Root = store.FindRoot(h.settings, cmp.Or(e.Cwd, "."))
	default:
		e.Root = store.Resolve(cmp.Or(e.Cwd, "."))
		at.Root = e.Root
	}
	e.Cwd = adapter.Folder(e.Root, e.Cwd)
	if own != "" && at != known {
		h.learnt, h.learntOf = at, own
	}
}

// asSubagent words an event of a subagent's own session for its parent's.
func asSubagent(e *event.Event, own, parent string) {
	e.Subagent, e.Parent = cmp.Or(e.Subagent, own), parent
	switch e.Kind {
	case event.SessionStart:
		e.Kind = event.Alive
	case event.TurnEnd, event.TurnCut, event.SessionEnd:
		e.Kind = event.SubagentEnd
	}
}

// remember keeps what locate has learnt, for as long as the session runs.
func (h *Hook) remember(st *store.Store) error {
	e := h.Event
	if !h.Named || h.learntOf == "" && e.Kind != event.SessionEnd {
		return nil
	}
	dir := filepath.Dir(h.placeFile(e.Session))
	if _, inProject := st.Rel(store.Resolve(dir)); inProject {
		return nil
	}
	if e.Kind == event.SessionEnd {
		disk.RemoveOld(dir, "", placeLife)
		return disk.Remove(h.placeFile(e.Session))
	}
	data, err := json.Marshal(h.learnt)
	if err == nil {
		err = os.MkdirAll(dir, disk.FolderPerm)
	}
	if err != nil {
		return err
	}
	return disk.Publish(h.placeFile(h.learntOf), data)
}
