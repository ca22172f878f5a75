package relocate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/textfile"
)

const (
	// maxPointer is the size past which a file is no script or setting.
	maxPointer = 4 << 20
	// maxShebang is the longest first line that every kernel reads whole.
	maxShebang = 127
)

// HoldsPaths reports whether an ignored file is of a kind in which tools write
// down where the project is.
func HoldsPaths(root, path string) bool {
	name, dir := filepath.Base(path), filepath.Dir(path)
	switch filepath.Base(dir) {
	case "site-packages":
		return IsEditable(name)
	case ".bin":
		return true
	case "bin":
		return disk.Exists(filepath.Join(root, dir, "../pyvenv.cfg")) || disk.Exists(filepath.Join(root, dir, "../conda-meta"))
	}
	if name == "pyvenv.cfg" || name == ".env" || strings.HasPrefix(name, ".env.") {
		return true
	}
	// CMake and Meson name every source by its absolute path.
	return slices.Contains([]string{".cmake", ".make", ".ninja"}, filepath.Ext(name)) ||
		slices.Contains([]string{"CMakeCache.txt", "Makefile", "link.txt"}, name)
}

// IsEditable reports whether a file in site-packages may be part of an editable install.
func IsEditable(name string) bool {
	ext := filepath.Ext(name)
	return ext == ".pth" || ext == ".egg-link" || ext == ".py" && strings.Contains(name, "editable")
}

// ReadText returns "" for a file that is large, binary or unreadable.
func ReadText(path string) string {
	text, _ := textfile.Read(path, maxPointer, 0)
	if strings.Contains(text, "\x00") {
		return ""
	}
	return text
}

// Redirect points the paths in a copied file at the copy, and reports whether it had any.
func (m Move) Redirect(file string) (bool, error) {
	text := ReadText(file)
	moved := m.Text(text)
	if moved == text {
		return false, nil
	}
	if strings.HasPrefix(filepath.Base(file), "activate") {
		moved = m.quoteBare(moved)
	}
	// The copy's path may be too long for a first line, or hold a space. These
	// lines are a command to sh and a string to Python.
	first, rest, _ := strings.Cut(moved, "\n")
	if tail, ok := strings.CutPrefix(first, "#!"+m.To); ok && strings.Contains(tail, "python") &&
		(len(first) > maxShebang || strings.ContainsAny(m.To, " \t")) {
		words := strings.Fields(tail)
		words[0] = m.To + words[0]
		moved = "#!/bin/sh\n'''exec' " + shell.Join(words) + ` "$0" "$@"` + "\n' '''\n" + rest
	}
	if err := os.Remove(file); err != nil { // a clone may be read-only
		return false, err
	}
	return true, os.WriteFile(file, []byte(moved), 0o600)
}

// quoteBare quotes the copy's path where a script has it outside quotes, which
// the project's path may not have needed.
func (m Move) quoteBare(script string) string {
	var out strings.Builder
	for line := range strings.Lines(script) {
		if before, after, found := strings.Cut(line, m.To); found && !strings.ContainsAny(before, `"'`) {
			line = before + shell.Join([]string{m.To}) + after
		}
		out.WriteString(line)
	}
	return out.String()
}
