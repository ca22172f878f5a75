package ignoredfiles

import (
	"path"
	"slices"
	"strings"

	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/snapshot"
)

// isToolFolder knows the names that mean dependencies, caches or build output wherever they are.
func isToolFolder(name string) bool {
	name = strings.ToLower(name)
	switch name {
	case "node_modules", "bower_components", "jspm_packages", ".pnpm-store", ".npm", ".yarn", ".venv", "venv", "site-packages",
		".eggs", ".tox", ".nox", ".pixi", "__pypackages__", ".bundle", ".gradle", ".m2", ".terraform", ".direnv", ".devenv",
		"__pycache__", ".hypothesis", ".ipynb_checkpoints", ".nyc_output", "htmlcov", "playwright-report", "test-results",
		".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".angular", ".docusaurus", ".expo", ".turbo", ".nx", ".vite",
		".build", "_build", ".dart_tool", ".stack-work", "dist-newstyle", "elm-stuff", "deriveddata", "cmakefiles", "zig-out",
		".bloop", ".metals", ".cxx", "storybook-static", "cache":
		return true
	}
	return vcs.Reserves(name) || name[0] == '.' && strings.HasSuffix(name, "cache") || strings.HasSuffix(name, ".egg-info") ||
		strings.HasSuffix(name, ".dsym") || strings.HasPrefix(name, "cmake-build-") || strings.HasPrefix(name, "bazel-")
}

// isOutputFolder knows the names that mean the same only where a rule singles the
// folder out. Inside an ignored data/, a folder named out or target may hold anything.
func isOutputFolder(dir string) bool {
	switch strings.ToLower(snapshot.Base(dir)) {
	case "build", "dist", "out", "target", "bin", "obj", "_site", "vendor", "deps", "pods", "zig-cache", "coverage":
		return true
	}
	return isToolFolder(snapshot.Base(dir))
}

// toolMarks are the files by which a cache, a Python environment or a build folder of any name declares itself.
var toolMarks = []string{"CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"}

// isByproduct knows the files that a program makes again, or that mean nothing once it has ended.
func isByproduct(name string) bool {
	name = strings.ToLower(name)
	switch path.Ext(name) {
	case ".pyc", ".pyo", ".o", ".a", ".so", ".dylib", ".dll", ".exe", ".class", ".elc", ".beam", ".tsbuildinfo",
		".gcda", ".gcno", ".gcov", ".profraw", ".lcov", ".coverprofile", ".coverage", ".cache", ".eslintcache", ".stylelintcache",
		".swp", ".swo", ".swn", ".pid", ".ds_store", ".aux", ".db-journal", ".sqlite-journal", ".sqlite3-journal":
		return true
	}
	switch name {
	case "thumbs.db", "desktop.ini", "coverage.xml", "coverage.out", "coverage.txt", "coverage.json", "coverage.html",
		"cover.out", "lcov.info", "junit.xml", "next-env.d.ts":
		return true
	}
	return strings.HasSuffix(name, "~") || strings.HasSuffix(name, "-shm") || strings.HasPrefix(name, ".#") ||
		strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".coverage.") || name[0] == '#' && strings.HasSuffix(name, "#")
}

// IsRestless knows logs, and the state of editors and agents. They change during calls
// that have nothing to do with them, but nothing makes them again, so only their deletion counts.
func IsRestless(file string) bool {
	names := strings.Split(strings.ToLower(file), "/")
	name := names[len(names)-1]
	rotated := strings.TrimRight(strings.TrimSuffix(name, ".gz"), "0123456789.-_")
	return strings.HasSuffix(rotated, ".log") || name == "nohup.out" || name == "settings.local.json" ||
		slices.ContainsFunc(names[:len(names)-1], func(dir string) bool {
			return dir == "log" || dir == "logs" || dir == ".idea" || dir == ".vs"
		})
}
