package apply

import (
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
)

// Journal is all that is needed to finish a restore or to take it back. It is
// durable before the first change, and is kept with the step afterwards.
type Journal struct {
	ID string `json:"id"`
	// Step is recorded once the restore is done. Its Session, Before and Restore are set.
	Step    timeline.Step `json:"step"`
	Files   []plan.File   `json:"files,omitempty"`
	Folders []plan.Folder `json:"folders,omitempty"`
}

// ReadJournal loads a journal. The error matches fs.ErrNotExist if there is none.
func ReadJournal(name string) (*Journal, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var j Journal
	if err := json.Unmarshal(data, &j); err != nil || j.ID == "" || j.Step.Restore == nil || timeline.CheckID(j.Step.Session) != nil {
		return nil, fmt.Errorf("the journal %s is %w", name, object.ErrCorrupt)
	}
	return &j, nil
}

// Write stores the journal durably.
func (j *Journal) Write(name string) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return disk.PublishDurably(name, append(data, '\n'))
}

// Touches returns a test for the files and folders that the restore changes.
func (j *Journal) Touches() func(path string) bool {
	paths := make(map[snapshot.Name]bool, len(j.Files)+len(j.Folders))
	for _, f := range j.Files {
		paths[f.Path] = true
	}
	for _, f := range j.Folders {
		paths[f.Path] = true
	}
	return func(path string) bool { return paths[snapshot.Name(path)] }
}

// TempPrefix begins the name of each temporary file of this restore.
func (j *Journal) TempPrefix() string { return scan.TempPrefix + j.ID + "-" }

// temp names the file that holds f's new bytes until the swap, and its old ones after it.
func (j *Journal) temp(f plan.File) string {
	sum := sha1.Sum([]byte(f.Path))
	return snapshot.Join(string(f.Stage), j.TempPrefix()+hex.EncodeToString(sum[:8]))
}
