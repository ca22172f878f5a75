package scan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/engine/snapshot"
)

// The limits of a project.
const (
	FileLimit      = 1_000_000
	FirstReadLimit = 10 << 30 // bytes to read with no cache
)

// namedFolders is how many of the biggest folders a refusal names.
const namedFolders = 3

// LimitError refuses a project that is too big, before any file is read.
type LimitError struct {
	// Bytes is true for the limit on a first snapshot's size, false for that on files.
	Bytes bool
	Limit int64
	// Biggest comes biggest first. Counting files stops at the limit, so it may fall short.
	Biggest []Share
}

// Share is how many files or bytes lie in a folder. The path "" stands for
// those directly in the root.
type Share struct {
	Path   string
	Amount int64
}

func (e *LimitError) Error() string {
	shares := make([]string, len(e.Biggest))
	for i, share := range e.Biggest {
		where := fmt.Sprintf("%q", share.Path+"/")
		if share.Path == "" {
			where = "the top folder itself"
		}
		shares[i] = e.amount(share.Amount) + " in " + where
	}
	what := "the project has more than"
	if e.Bytes {
		what = "a first snapshot would read more than"
	}
	return fmt.Sprintf("%s the limit of %s (%s); list what needs no history in .tmignore", what, e.amount(e.Limit), strings.Join(shares, ", "))
}

func (e *LimitError) amount(n int64) string {
	switch {
	case !e.Bytes:
		return grouped(n) + " files"
	case n >= 1<<30:
		return fmt.Sprintf("%.4g GiB", float64(n)/(1<<30))
	case n >= 1<<20:
		return fmt.Sprintf("%.4g MiB", float64(n)/(1<<20))
	}
	return grouped(n) + " bytes"
}

func grouped(n int64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

// addBiggestFolders adds the biggest folders to a LimitError.
func addBiggestFolders(err error, top *folder) error {
	limit, ok := errors.AsType[*LimitError](err)
	if !ok {
		return err
	}
	shares := []Share{{"", limit.own(top)}}
	for i := range top.entries {
		if e := &top.entries[i]; e.sub != nil {
			shares = append(shares, limit.narrowest(e.sub, e.name))
		}
	}
	shares = slices.DeleteFunc(shares, func(s Share) bool { return s.Amount == 0 })
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Amount, a.Amount) })
	limit.Biggest = shares[:min(len(shares), namedFolders)]
	return err
}

// narrowest goes down for as long as one subfolder holds nine tenths.
func (e *LimitError) narrowest(f *folder, path string) Share {
	total := e.total(f)
	for i := range f.entries {
		if below := &f.entries[i]; below.sub != nil && e.total(below.sub)*10 > total*9 {
			return e.narrowest(below.sub, snapshot.Join(path, below.name))
		}
	}
	return Share{path, total}
}

func (e *LimitError) total(f *folder) int64 {
	total := e.own(f)
	for i := range f.entries {
		if sub := f.entries[i].sub; sub != nil {
			total += e.total(sub)
		}
	}
	return total
}

func (e *LimitError) own(f *folder) int64 {
	if e.Bytes {
		return f.unreadBytes
	}
	return f.files
}
