package shell

import (
	"path"
	"slices"
	"strings"
)

// AnyFile stands for the files of an edit whose words do not tell which they are.
const AnyFile = ""

// changes lists the files and folders that a piece may change in a snapshot, if it is left out.
func (d *distiller) changes(p *piece) (names []string) {
	if p.role == unknown && d.Changed {
		return []string{AnyFile}
	} else if p.role != edits || d.reach(p) != Covered {
		return nil
	}
	for _, c := range p.commands {
		files, program := written(c), path.Base(c.Words[0])
		switch {
		case roleOf(c.Words) < edits, among(program, fileTools):
		case among(program, "sed gsed"):
			operands := slices.DeleteFunc(slices.Clone(c.Words[1:]), func(word string) bool { return word == "" || word[0] == '-' })
			files = append(files, operands[min(1, len(operands)):]...) // the first is the script
		default:
			return []string{AnyFile}
		}
		names = append(names, under(c.Dir, files)...)
	}
	if len(names) == 0 {
		return []string{AnyFile}
	}
	return names
}

// under places names in the folder of the command that has them.
func under(dir string, names []string) (placed []string) {
	for _, name := range names {
		switch {
		case name == AnyFile, strings.ContainsAny(dir+name, "$*?[{~"):
			name = AnyFile
		case !path.IsAbs(name):
			name = path.Join(dir, name)
		}
		placed = append(placed, name)
	}
	return placed
}
