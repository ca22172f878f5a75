// Package manual makes the man pages and completion files that are installed
// with the programs.
package manual

import (
	"bytes"
	"os"
	"path/filepath"
	"time"

	"timemachine/internal/setup/complete"
	"timemachine/internal/ui/verbs"
)

// mark is the comment that ends each file. Other tools are called tm too, and
// their files have the same names.
const mark = " Written by tm install, of Time Machine; changes here are overwritten.\n"

// Wrote reports whether data is one of the Files, of any version.
func Wrote(data []byte) bool { return bytes.HasSuffix(data, []byte(mark)) }

func pageFile(name string) string { return "share/man/man1/" + name + ".1" }

// Names returns the paths of the Files, without asking any program.
func Names() []string {
	names := []string{pageFile("tm")}
	for _, verb := range verbs.Names() {
		names = append(names, pageFile("tm-"+verb))
	}
	for _, shell := range complete.Shells() {
		names = append(names, shell.File)
	}
	return names
}

// Files returns the man pages and completion scripts for the programs in bin,
// by their paths from the prefix of an installation.
func Files(bin string) (map[string][]byte, error) {
	g, err := verbs.AskAll(bin)
	if err != nil {
		return nil, err
	}
	built, err := os.Stat(filepath.Join(bin, verbs.Dispatcher))
	if err != nil {
		return nil, err
	}
	date := built.ModTime().UTC().Format(time.DateOnly)

	const roffMark = `.\"` + mark
	files := map[string][]byte{pageFile("tm"): append(frontPage(g, date), roffMark...)}
	for _, verb := range verbs.All() {
		command, _ := g.Find(verb.Name) // AskAll has found it
		files[pageFile("tm-"+verb.Name)] = append(verbPage(verb, command, date), roffMark...)
	}
	for _, shell := range complete.Shells() {
		files[shell.File] = []byte(shell.Script + "#" + mark)
	}
	return files, nil
}
