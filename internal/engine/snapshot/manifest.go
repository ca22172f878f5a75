package snapshot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"unicode/utf8"

	"timemachine/internal/git/ignore"
	"timemachine/internal/git/object"
)

// Manifest is what a git tree cannot hold. It lists exceptions only, so it
// stays small, and unchanged from step to step, in a project of any size.
type Manifest struct {
	// Folders has those whose modes differ from their parent's, or that hold no covered file.
	Folders ByName[Folder] `json:"folders,omitempty"`
	// Perms has the files whose permissions differ from their folder's usual ones,
	// and the folders with no permissions at all.
	Perms ByName[Perm] `json:"perms,omitempty"`
	// Skipped gives the reason for each path that was neither ignored nor captured.
	Skipped ByName[string] `json:"skipped,omitempty"`
	// Sides has the Stamp of each ignored SQLite log or journal that holds pages, unless its main file is ignored too.
	Sides ByName[string] `json:"sides,omitempty"`
	// Base is the ignore rules from outside the project.
	Base ignore.Base `json:"base,omitzero"`
	// Rules is the ignore rules inside the project that the tree lacks: files that
	// are themselves ignored, and the info/exclude of nested repositories.
	Rules []ignore.Source `json:"rules,omitempty"`
}

// Reasons for a skip.
const (
	NoRoom     = "over 1 MiB while the store is past maxStoreSize"
	DiskFull   = "no room on the store's disk"
	TooLarge   = "too large"
	Unreadable = "unreadable"
	Special    = "not a regular file"
	Vanished   = "vanished"
	Changing   = "kept changing"
	GitName    = "name reserved by git"
	VCSName    = "name reserved by version control"
	Worktree   = "linked worktree"
	NoIndex    = "ignored unless tracked, and git's index is unreadable"
)

// Folder is a manifest's entry for one folder. Zero modes are inherited.
type Folder struct {
	Modes
	Holds Holds `json:"holds,omitempty"`
}

// Holds says why a folder is missing from the tree.
type Holds string

// What a folder can hold.
const (
	Files   Holds = ""        // covered files, so the tree has it
	Nothing Holds = "nothing" // at most other folders that hold nothing
	Others  Holds = "others"  // only ignored or skipped paths
)

// Dir is a folder's state in one snapshot.
type Dir struct {
	Exists bool        `json:"exists"`
	Holds  Holds       `json:"holds,omitempty"`
	Perm   fs.FileMode `json:"perm"`
}

// Modes is a folder's own permissions and the usual ones of the files in it.
type Modes struct {
	Folder     Perm `json:"folder,omitempty"`
	File       Perm `json:"file,omitempty"`
	Executable Perm `json:"executable,omitempty"`
}

// RootModes is what the root folder inherits.
var RootModes = Modes{Folder: 0o755, File: 0o644, Executable: 0o755}

// Over fills the modes that m leaves open from those of its parent.
func (m Modes) Over(parent Modes) Modes {
	return Modes{cmp.Or(m.Folder, parent.Folder), cmp.Or(m.File, parent.File), cmp.Or(m.Executable, parent.Executable)}
}

// Without leaves open the modes that m would inherit from its parent anyway.
func (m Modes) Without(parent Modes) Modes {
	differs := func(own, inherited Perm) Perm {
		if own == inherited {
			return 0
		}
		return own
	}
	return Modes{differs(m.Folder, parent.Folder), differs(m.File, parent.File), differs(m.Executable, parent.Executable)}
}

func (m Modes) of(mode object.Mode) Perm {
	if mode == object.Executable {
		return m.Executable
	}
	return m.File
}

// Encode returns the stored form, which is the same for equal manifests.
func (m *Manifest) Encode() ([]byte, error) {
	data, err := json.Marshal(m)
	return append(data, '\n'), err
}

// SkipReason says why path, or a folder above it, was skipped; "" if it was not.
func (m *Manifest) SkipReason(path string) string {
	for ; path != "" && len(m.Skipped) > 0; path = Parent(path) {
		if reason, ok := m.Skipped[Name(path)]; ok {
			return reason
		}
	}
	return ""
}

func (m *Manifest) defaults(dir string) Modes {
	if dir == "" {
		return m.inherit(RootModes, "")
	}
	return m.inherit(m.defaults(Parent(dir)), dir)
}

func (m *Manifest) inherit(parent Modes, dir string) Modes {
	return m.Folders[Name(dir)].Over(parent)
}

// Perm is permission bits, written in octal.
type Perm uint16

// MarshalText implements encoding.TextMarshaler.
func (p Perm) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%04o", uint16(p)), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Perm) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 8, 12)
	*p = Perm(n)
	return err
}

// Name is a path that survives JSON: one that is not UTF-8, or that begins
// with a quote, is written as a quoted Go string.
type Name string

// MarshalText implements encoding.TextMarshaler.
func (n Name) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(n)) && !strings.HasPrefix(string(n), `"`) {
		return []byte(n), nil
	}
	return strconv.AppendQuote(nil, string(n)), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Name) UnmarshalText(text []byte) (err error) {
	s := string(text)
	if strings.HasPrefix(s, `"`) {
		s, err = strconv.Unquote(s)
	}
	*n = Name(s)
	return err
}

// ByName is a map of paths. encoding/json bypasses MarshalText for keys that
// are strings underneath, which would mangle those that are not UTF-8.
type ByName[V any] map[Name]V

// MarshalJSON implements json.Marshaler.
func (m ByName[V]) MarshalJSON() ([]byte, error) {
	quoted := make(map[string]V, len(m))
	for name, v := range m {
		key, _ := name.MarshalText()
		quoted[string(key)] = v
	}
	return json.Marshal(quoted)
}
