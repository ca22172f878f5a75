package origin

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
)

const madeName = "made.json"

// Made is what a fork in another folder was given beside its step. Only the fork's session keeps it.
type Made struct {
	// Resume is the command that continues the conversation.
	Resume []snapshot.Name `json:"resume,omitempty"`
	// Copied lists what was copied from outside the snapshot. A folder stands for all that is in it.
	Copied    []snapshot.Name `json:"copied,omitempty"`
	NoIgnored bool            `json:"no_ignored,omitempty"`
}

// Save notes it in a session whose folder exists.
func (m Made) Save(session *timeline.Session) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return disk.PublishDurably(filepath.Join(session.Dir, madeName), append(data, '\n'))
}

// MadeWith reads it from a session's folder. It is empty where there is none.
func MadeWith(sessionDir string) (m Made, err error) {
	name := filepath.Join(sessionDir, madeName)
	data, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return m, fail.New("cannot read what the fork was made with: %w", err).Hint("delete %s to go on without it", name)
	}
	return m, nil
}

// Find looks for the fork whose session begins with id, among all the projects whose stores lie beside near.
func Find(near *store.Store, id string) (root string, m Made, err error) {
	var found []string
	for _, dir := range disk.List(filepath.Dir(near.Dir)) {
		for _, session := range disk.List(filepath.Join(dir, "sessions")) {
			if strings.HasPrefix(filepath.Base(session), id) && disk.Exists(filepath.Join(session, madeName)) {
				found = append(found, session)
			}
		}
	}
	list := "in the original's folder, list its forks with: %s"
	if len(found) == 0 {
		return "", m, fail.New("no fork has a session %q", id).Hint(list, fail.TM("sessions"))
	} else if len(found) > 1 {
		return "", m, fail.Usage("%q begins the sessions of several forks", id).Hint("give more of the id; "+list, fail.TM("sessions"))
	}
	st := &store.Store{Dir: filepath.Dir(filepath.Dir(found[0]))}
	if root, err = store.RootOf(st.Dir); err != nil {
		return "", m, err
	}
	// The conversation would go on among another fork's files.
	if latest, _ := OfProject(st); latest != nil && latest.To.Session != filepath.Base(found[0]) {
		return "", m, fail.New("a later fork has taken the place of that one in %q", root).
			Hint("to continue the later one, run: %s", fail.TM("fork", "--resume", latest.To.Session))
	}
	m, err = MadeWith(found[0])
	return root, m, err
}
