package isolate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/engine/relocate"
	"timemachine/internal/engine/store"
)

// environment is ours, but for what would let a run outlast its folder, dir.
func environment(st *store.Store, dir string) []string {
	// This one moves bytecode to where a later run, or the project, would trust it.
	env := without(os.Environ(), "PYTHONPYCACHEPREFIX")
	if target := os.Getenv("CARGO_TARGET_DIR"); filepath.IsAbs(target) {
		if _, inside := st.Rel(store.Resolve(target)); !inside {
			env = append(env, "CARGO_TARGET_DIR="+filepath.Join(dir, "target"))
		}
	}
	// Go's test cache does not see what changed outside the module, and would repeat an old pass without running it.
	env = append(env, strings.TrimSpace("GOFLAGS=-count=1 "+goFlags()))
	// Hooks that fire inside would record the past as if it were the present.
	env = append(env, "TM_STORE_DIR="+filepath.Join(dir, "store"), "TM_WATCH=false", "TM_AUTO_SNAPSHOT=false")
	return without(env, "PWD", "OLDPWD")
}

// goFlags is the user's GOFLAGS: the variable, else what go env -w saved, which a variable would hide.
func goFlags() string {
	flags, file := os.Getenv("GOFLAGS"), os.Getenv("GOENV")
	if flags != "" || file == "off" {
		return flags
	}
	if dir, err := os.UserConfigDir(); file == "" && err == nil {
		file = filepath.Join(dir, "go", "env")
	}
	for line := range strings.Lines(relocate.ReadText(file)) {
		if saved, ok := strings.CutPrefix(line, "GOFLAGS="); ok {
			flags = strings.TrimSpace(saved)
		}
	}
	return flags
}

func without(env []string, names ...string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}
