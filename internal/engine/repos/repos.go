// Package repos remembers a project's repositories. No snapshot holds one, so
// this is how the loss of one is noticed, and how what it ignored stays ignored.
package repos

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/memo"
	"timemachine/internal/git/gitrepo"
)

// NewsFor is how long a loss is warned of. Its rules hold for longer.
const NewsFor = 7 * 24 * time.Hour

// Known is the repositories of one project. It is no cache: a lost one cannot be read again.
type Known struct {
	Present []Repo `json:"present,omitempty"`
	Lost    []Repo `json:"lost,omitempty"`

	file  string
	saved []byte
}

// decoded goes by the bytes of the file, which every snapshot reads and few change.
var decoded = memo.New[string, Known](2, 1<<20)

// Load reads file. If that is missing or damaged, no repository is known.
func Load(file string) *Known {
	data, _ := disk.ReadSmall(file)
	k, ok := decoded.Get(string(data))
	if !ok {
		if k.saved = data; json.Unmarshal(data, &k) != nil {
			k = Known{saved: []byte("{}")}
		}
		decoded.Add(string(data), k, 3*len(data))
	}
	return &Known{Present: slices.Clone(k.Present), Lost: slices.Clone(k.Lost), file: file, saved: k.saved}
}

// Check looks for each repository in the project at root. One that is gone or
// replaced becomes lost, and a lost one that is back stops being so. Those that were seen just now need no second look.
func (k *Known) Check(root string, seen ...Repo) {
	all := slices.Concat(k.Lost, k.Present)
	k.Lost, k.Present = nil, nil
	for _, r := range all {
		switch {
		case slices.ContainsFunc(seen, r.is), r.present(root), r.Lost.IsZero() && r.outOfReach(root):
			r.Lost = time.Time{}
			k.Present = append(k.Present, r)
		case !disk.Exists(filepath.Join(root, r.Dir())) && (r.Linked || !r.Lost.IsZero() && !r.IsNews()):
			// It has no files left to ignore, and no loss left to tell of.
		default:
			r.Lost = cmp.Or(r.Lost, time.Now().UTC())
			k.Lost = append(k.Lost, r)
		}
	}
}

func (r Repo) outOfReach(root string) bool {
	_, err := os.Stat(filepath.Join(root, string(r.Path), "HEAD"))
	return errors.Is(err, fs.ErrPermission)
}

// IsNews reports whether the loss is recent enough to warn of.
func (r Repo) IsNews() bool { return time.Since(r.Lost) < NewsFor }

// News returns the paths of the recent losses, sorted, each once.
func (k *Known) News() []string { return k.LostAfter(time.Now().Add(-NewsFor)) }

// LostAfter returns the paths of the losses that were found after t, sorted, each once.
func (k *Known) LostAfter(t time.Time) (paths []string) {
	for _, r := range k.Lost {
		if r.Lost.After(t) {
			paths = append(paths, string(r.Path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Update takes in what a walk since Check has found. It fails if a repository
// went meanwhile, since the walk then lacked its rules.
func (k *Known) Update(root string, found []Repo) error {
	for _, r := range k.Present {
		if slices.ContainsFunc(found, r.is) {
			continue
		}
		if _, err := os.Lstat(filepath.Join(root, string(r.Path))); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%q was removed while the snapshot was being taken", r.Path)
		}
		found = append(found, r) // the walk did not reach it
	}
	// A nested repository that turns up elsewhere was moved, with its folder.
	k.Lost = slices.DeleteFunc(k.Lost, func(lost Repo) bool {
		return !disk.Exists(filepath.Join(root, lost.Dir())) && lost.identity != identity{} &&
			slices.ContainsFunc(found, func(r Repo) bool {
				return !r.Linked && r.identity == lost.identity && !slices.ContainsFunc(k.Present, r.is)
			})
	})
	k.Present = slices.SortedFunc(slices.Values(found), func(a, b Repo) int { return cmp.Compare(a.Path, b.Path) })
	return nil
}

// Changed reports whether Save has something to write.
func (k *Known) Changed() bool { return !bytes.Equal(k.encode(), k.saved) }

func (k *Known) encode() []byte {
	data, _ := json.Marshal(k) // none of its fields can fail
	return data
}

// Save stores the repositories and forced: the files that are covered only because git
// tracks them. While a repository is lost, no file leaves that list.
func (k *Known) Save(forced []string) error {
	old := k.forced()
	if len(k.Lost) > 0 {
		forced = append(forced, old...)
	}
	slices.Sort(forced)
	if forced = slices.Compact(forced); !slices.Equal(forced, old) {
		if err := disk.PublishDurably(k.forcedFile(), []byte(strings.Join(forced, "\x00"))); err != nil {
			return err
		}
	}
	if !k.Changed() {
		return nil
	}
	return disk.PublishDurably(k.file, k.encode())
}

// Tracked stands in for the indexes of the lost repositories. Its paths are from the project's root.
func (k *Known) Tracked() *gitrepo.Tracked { return gitrepo.TrackedOf(k.forced()) }

// forcedFile is apart because it can be long, and few scans need it.
func (k *Known) forcedFile() string { return strings.TrimSuffix(k.file, ".json") + ".tracked" }

func (k *Known) forced() []string {
	data, _ := os.ReadFile(k.forcedFile()) // most projects have none
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 })
}
