// Package manual makes the man pages and completion files that are installed
// with the programs.
package manual

import (
	"os"
	"path/filepath"
	"time"

	"timemachine/internal/complete"
	"timemachine/internal/grammar"
	"timemachine/internal/verbs"
)

const manFolder = "share/man/man1/"

// Files returns the man pages and completion scripts for the programs in bin,
// by their paths from the prefix of an installation.
func Files(bin string) (map[string][]byte, error) {
	g, err := grammar.AskAll(bin)
	if err != nil {
		return nil, err
	}
	built, err := os.Stat(filepath.Join(bin, verbs.Dispatcher))
	if err != nil {
		return nil, err
	}
	date := built.ModTime().UTC().Format(time.DateOnly)

	files := map[string][]byte{manFolder + "tm.1": frontPage(g, date)}
	for _, verb := range verbs.All() {
		command, _ := g.Find(verb.Name) // AskAll has found it
		files[manFolder+"tm-"+verb.Name+".1"] = verbPage(verb, command, date)
	}
	for _, shell := range complete.Shells() {
		files[shell.File] = []byte(shell.Script)
	}
	return files, nil
}
