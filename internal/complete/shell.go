// Package complete says what may follow on a tm command line. Each shell's
// script only hands over the line and takes the answer.
package complete

import _ "embed" // the scripts

var (
	//go:embed tm.bash
	bashScript string
	//go:embed tm.zsh
	zshScript string
	//go:embed tm.fish
	fishScript string
)

// Shell is a shell that tm can complete in.
type Shell struct {
	Name   string
	File   string // where the shell looks for the script, from the prefix of an installation
	Script string
}

// Shells lists them.
func Shells() []Shell {
	return []Shell{
		{"bash", "share/bash-completion/completions/tm", bashScript},
		{"zsh", "share/zsh/site-functions/_tm", zshScript},
		{"fish", "share/fish/vendor_completions.d/tm.fish", fishScript},
	}
}
