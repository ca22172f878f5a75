package isolate

import (
	"bytes"
	"errors"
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

// holdsPaths reports whether an ignored file is of a kind in which tools write
// down where the project is.
func holdsPaths(root, path string) bool {
	name, dir := filepath.Base(path), filepath.Dir(path)
	switch filepath.Base(dir) {
	case "site-packages":
		return isEditable(name)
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

// isEditable reports whether a file in site-packages may be part of an editable install.
func isEditable(name string) bool {
	ext := filepath.Ext(name)
	return ext == ".pth" || ext == ".egg-link" || ext == ".py" && strings.Contains(name, "editable")
}

// readText returns "" for a file that is large, binary or unreadable.
func readText(path string) string {
	text, _ := textfile.Read(path, maxPointer, 0)
	if strings.Contains(text, "\x00") {
		return ""
	}
	return text
}

// redirect points the paths in a copied file at the copy.
func (m pathRewriter) redirect(file string) error {
	text := readText(file)
	moved := m.text(text)
	if moved == text {
		return nil
	}
	if strings.HasPrefix(filepath.Base(file), "activate") {
		moved = m.quoteBare(moved)
	}
	// The copy's path may be too long for a first line, or hold a space. These
	// lines are a command to sh and a string to Python.
	first, rest, _ := strings.Cut(moved, "\n")
	if tail, ok := strings.CutPrefix(first, "#!"+m.to); ok && strings.Contains(tail, "python") &&
		(len(first) > maxShebang || strings.ContainsAny(m.to, " \t")) {
		words := strings.Fields(tail)
		words[0] = m.to + words[0]
		moved = "#!/bin/sh\n'''exec' " + shell.Join(words) + ` "$0" "$@"` + "\n' '''\n" + rest
	}
	if err := os.Remove(file); err != nil { // a clone may be read-only
		return err
	}
	return os.WriteFile(file, []byte(moved), 0o600)
}

// repoint moves the project's path in a copy of one of its own text files. Their syntax
// is not known, so it takes the path only as it is spelled, and writes one that needs no quotes.
func (m pathRewriter) repoint(file string) error {
	// A path of one name, such as /app, is as likely a route or a place in a container.
	if strings.Count(m.from, "/") < 2 {
		return nil
	}
	data, err := disk.ReadSmall(file)
	if err != nil || !bytes.Contains(data, []byte(m.from)) || bytes.IndexByte(data, 0) >= 0 {
		return nil
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	moved := replacePath(string(data), m.from, m.plain)
	return errors.Join(os.Remove(file), os.WriteFile(file, []byte(moved), 0o600), os.Chmod(file, info.Mode()))
}

// quoteBare quotes the copy's path where a script has it outside quotes, which
// the project's path may not have needed.
func (m pathRewriter) quoteBare(script string) string {
	var out strings.Builder
	for line := range strings.Lines(script) {
		if before, after, found := strings.Cut(line, m.to); found && !strings.ContainsAny(before, `"'`) {
			line = before + shell.Join([]string{m.to}) + after
		}
		out.WriteString(line)
	}
	return out.String()
}
