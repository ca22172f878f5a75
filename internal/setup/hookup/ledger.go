package hookup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"timemachine/internal/base/disk"
	"timemachine/internal/setup/configfile"
)

// ledgerName is beside the config that it describes, so that it outlives the prefix, and a second
// installation takes over from the first. It holds none of the user's values, which may be secrets.
const ledgerName = ".time-machine-installed"

// ledger lists what install put in an agent's folder. Paths are from that folder.
type ledger struct {
	Bin     string             `json:"bin"`
	Folders []string           `json:"folders,omitempty"` // outermost first
	Files   map[string]string  `json:"files,omitempty"`   // the sum of each
	Configs map[string]*config `json:"configs,omitempty"`
}

// config is what install did to one file of the user's.
type config struct {
	Created bool       `json:"created,omitempty"`
	Sum     string     `json:"sum"` // of the text before
	Seed    string     `json:"seed,omitempty"`
	Made    [][]string `json:"made,omitempty"` // objects and lists, outermost first
	Entries []Entry    `json:"entries,omitempty"`
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Read decodes a JSON or TOML config by into's JSON tags. A missing file is an empty one.
func Read(path string, into any) error {
	f, err := configfile.Open(path)
	if err != nil {
		return err
	}
	values, err := f.Values()
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(configfile.Encode(values, "")), into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Connected reports whether an install has set the agent up in this folder.
func (p Place) Connected() bool { return disk.Exists(p.Path(ledgerName)) }

// ConnectedTo is the folder of the programs that the agent starts, or "" if that is unknown.
func (p Place) ConnectedTo() string { return p.ledger().Bin }

// ledger takes a damaged one for none. The next install knows its own files and entries when it sees them.
func (p Place) ledger() ledger {
	var l ledger
	if Read(p.Path(ledgerName), &l) != nil {
		return ledger{}
	}
	return l
}

func (p Place) save(l ledger) error {
	f, err := configfile.Open(p.Path(ledgerName))
	if err != nil {
		return err
	}
	f.Text = configfile.Encode(l, "  ") + "\n"
	return f.Save()
}

// makeFolders makes dir, and notes those that were missing.
func (p Place) makeFolders(l *ledger, dir string) error {
	if disk.Exists(dir) {
		return nil
	}
	if err := p.makeFolders(l, filepath.Dir(dir)); err != nil {
		return err
	}
	if name, err := filepath.Rel(p.Folder, dir); err == nil && !slices.Contains(l.Folders, name) {
		l.Folders = append(l.Folders, name)
	}
	return os.Mkdir(dir, disk.FolderPerm)
}

// pruneFolders removes those that install made and that are empty.
func (p Place) pruneFolders(l ledger) {
	for _, name := range slices.Backward(l.Folders) {
		_ = syscall.Rmdir(p.Path(name))
	}
}
