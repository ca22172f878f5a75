// Package patch turns the changes between two snapshots into a patch that
// `git apply` accepts, or into counts of lines.
package patch

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"timemachine/internal/base/linediff"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

const (
	contextLines = 3
	noFile       = "/dev/null"
)

// Options shape a patch.
type Options struct {
	// Binary includes the contents of binary files. Without it the patch only
	// says that they differ, and so cannot be applied.
	Binary bool
}

// Write writes the changes as a git patch. Permissions that git cannot record,
// such as 0600, go on a line that starts with "#", which `git apply` passes over.
func Write(w io.Writer, db *object.DB, changes []snapshot.Change, options Options) error {
	p := writer{out: bufio.NewWriter(w), db: db, options: options}
	for _, change := range changes {
		for _, part := range splitByType(change) {
			if err := p.file(part); err != nil {
				return fmt.Errorf("diff %q: %w", part.Path, err)
			}
		}
		// Stop reading files once nobody reads the patch.
		if err := p.out.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// Text returns the patch whole, with its binary files.
func Text(db *object.DB, changes []snapshot.Change) (string, error) {
	var text strings.Builder
	err := Write(&text, db, changes, Options{Binary: true})
	return text.String(), err
}

// splitByType makes a deletion and an addition of a change between a file and
// a symlink, which is the only way that git can say it.
func splitByType(c snapshot.Change) []snapshot.Change {
	if c.Old.IsZero() || c.New.IsZero() || isLink(c.Old) == isLink(c.New) {
		return []snapshot.Change{c}
	}
	return []snapshot.Change{{Path: oldPath(c), Old: c.Old}, {Path: c.Path, New: c.New}}
}

type writer struct {
	out     *bufio.Writer
	db      *object.DB
	options Options
	binary  binaryWriter
}

// printf leaves a failed write for Flush to report.
func (p *writer) printf(format string, a ...any) {
	_, _ = fmt.Fprintf(p.out, format, a...)
}

func (p *writer) file(c snapshot.Change) error {
	texts, err := load(p.db, c)
	if err != nil {
		return err
	}
	if note := PermissionNote(c); note != "" {
		p.printf("# %s: %s\n", quote(c.Path), note)
	}
	if c.From == "" && c.Old.Mode == c.New.Mode && c.Old.ID == c.New.ID {
		return nil // git rejects a header that changes nothing
	}
	a, b := quote("a/"+oldPath(c)), quote("b/"+c.Path)
	p.printf("diff --git %s %s\n", a, b)
	p.header(c, texts)

	if c.Old.IsZero() {
		a = noFile
	}
	if c.New.IsZero() {
		b = noFile
	}
	switch {
	case texts.binary && p.options.Binary:
		return p.binary.write(p.out, p.db, c)
	case texts.binary:
		p.printf("Binary files %s and %s differ\n", a, b)
	case len(texts.before)+len(texts.after) > 0:
		p.printf("--- %s\n+++ %s\n", label(a), label(b))
		return linediff.Unified(p.out, texts.before, texts.after, contextLines)
	}
	return nil
}

// header writes the lines that follow "diff --git".
func (p *writer) header(c snapshot.Change, texts contents) {
	mode := ""
	switch {
	case c.Old.IsZero():
		p.printf("new file mode %o\n", c.New.Mode)
	case c.New.IsZero():
		p.printf("deleted file mode %o\n", c.Old.Mode)
	case c.Old.Mode != c.New.Mode:
		p.printf("old mode %o\nnew mode %o\n", c.Old.Mode, c.New.Mode)
	default:
		mode = fmt.Sprintf(" %o", c.New.Mode)
	}
	if c.From != "" {
		if c.Old.ID == c.New.ID {
			p.printf("similarity index 100%%\n")
		} else if !texts.binary {
			p.printf("similarity index %d%%\n", min(similarity(hashLines(texts.before), hashLines(texts.after)), 99))
		}
		p.printf("rename from %s\nrename to %s\n", quote(c.From), quote(c.Path))
	}
	switch {
	case c.Old.ID == c.New.ID:
	case texts.binary && p.options.Binary: // git checks a binary patch against whole ids
		p.printf("index %x..%x%s\n", c.Old.ID[:], c.New.ID[:], mode)
	default:
		p.printf("index %x..%x%s\n", c.Old.ID[:4], c.New.ID[:4], mode)
	}
}

// PermissionNote describes a change of permissions that git's two file modes
// do not show, as in "permissions 0644 => 0600". It is empty if there is none.
func PermissionNote(c snapshot.Change) string {
	if !isRegular(c.Old) || !isRegular(c.New) || c.Old.Perm == c.New.Perm {
		return ""
	}
	usual := func(f snapshot.File) bool { return uint32(f.Perm) == uint32(f.Mode)&0o777 }
	if usual(c.Old) && usual(c.New) {
		return ""
	}
	return fmt.Sprintf("permissions %04o => %04o", uint32(c.Old.Perm), uint32(c.New.Perm))
}

// label ends a name that holds a space with a tab, as git does, so that a
// reader of the patch can tell where it stops.
func label(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// quote spells a name as git does with core.quotePath off: in C-style quotes
// if need be, but with the letters of other scripts left readable.
func quote(name string) string {
	const special, letters = "\a\b\t\n\v\f\r\"\\", `abtnvfr"\`
	var b strings.Builder
	for rest := name; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch i := strings.IndexByte(special, rest[0]); {
		case i >= 0:
			b.WriteString(`\` + letters[i:i+1])
		case words.IsControl(r), r == utf8.RuneError && size == 1:
			for _, c := range []byte(rest[:size]) {
				fmt.Fprintf(&b, `\%03o`, c)
			}
		default:
			b.WriteString(rest[:size])
		}
		rest = rest[size:]
	}
	// git cannot read back a bare name in which a folder ends with a space.
	if b.Len() == len(name) && !strings.Contains(name, " /") {
		return name
	}
	return `"` + b.String() + `"`
}

// Stat is the size of one change. A binary file has no lines to count.
type Stat struct {
	snapshot.Change
	Added, Removed int
	Binary         bool
}

// Stats counts the lines that each change adds and removes.
func Stats(db *object.DB, changes []snapshot.Change) ([]Stat, error) {
	stats := make([]Stat, len(changes))
	for i, change := range changes {
		texts, err := load(db, change)
		if err != nil {
			return nil, fmt.Errorf("diff %q: %w", change.Path, err)
		}
		added, removed := linediff.Count(texts.before, texts.after)
		stats[i] = Stat{Change: change, Added: added, Removed: removed, Binary: texts.binary}
	}
	return stats, nil
}
