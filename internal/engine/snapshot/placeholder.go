package snapshot

import "slices"

var guardedNames = []string{
	".bash_profile", ".bashrc", ".claude", ".gitconfig", ".gitmodules", ".idea", ".mcp.json",
	".profile", ".ripgreprc", ".vscode", ".zprofile", ".zshrc",
}

// PlaceholderPerm is the permissions with which bubblewrap makes a file to mount over.
const PlaceholderPerm = 0o444

// IsGuarded reports whether an agent's sandbox keeps commands from creating the name in dir.
// Where there is no such file, it puts an empty placeholder there for as long as a command runs.
func IsGuarded(dir, name string) bool {
	return slices.Contains(guardedNames, name) || Base(dir) == ".claude"
}
