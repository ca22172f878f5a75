// Package settings is the one reader of Time Machine's settings. Strongest
// first, they come from TM_ variables, plugin options and config.jsonc.
package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/words"
)

const (
	configFile = "config.jsonc"
	// maxProblems keeps a wrong file from flooding every status report.
	maxProblems = 50
)

// Settings holds the value in force for every key. docs/settings.md says what
// each one means.
type Settings struct {
	Home string // the user's home folder with symlinks resolved; empty when unknown
	Dir  string // the folder of config.jsonc; empty when unknown

	StoreDir          string
	Workspace         string
	RetentionDays     int
	MaxStoreSize      int64
	MaxFileSize       int64
	Ignored           []string
	KeepIgnored       int64
	AutoSnapshot      bool
	SkipSearchBash    bool
	RecordModelOutput bool
	Watch             bool
	WatchWith         string
	CleanUntracked    bool
	Timeout           time.Duration
	MaxCheckpoints    int
	MaxDiffChars      int
	ModelTools        string

	// KeepIgnoredFrom is the source that set keepIgnored; "" if nobody has chosen yet.
	KeepIgnoredFrom string
	// Problems lists whatever was not understood, and so was not applied.
	Problems []Problem
	// StoreDirProblem says why the storeDir that was asked for cannot be used.
	// StoreDir is then the default, and the caller must take no snapshots.
	StoreDirProblem string

	inHook  bool
	options map[string]string // plugin options in this process's environment, by key
}

// A Problem is a setting that could not be applied.
type Problem struct {
	Source  string `json:"source"` // a variable, or a file with its line where there is one
	Key     string `json:"key,omitempty"`
	Message string `json:"message"`
}

// String gives the problem on one line that is safe to print.
func (p Problem) String() string {
	if p.Key == "" {
		return printable(p.Source) + ": " + printable(p.Message)
	}
	return printable(p.Source) + ": " + printable(p.Key) + ": " + printable(p.Message)
}

func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(text)
	}
	return text
}

// Load reads the settings. It never fails: a bad value or an unknown key
// becomes a Problem, and the next weaker source applies.
func Load() Settings {
	s := defaults()
	s.locate()
	s.inHook = os.Getenv("CLAUDE_PLUGIN_ROOT") != ""
	if s.Dir != "" {
		s.readFile(filepath.Join(s.Dir, configFile))
		if !s.inHook {
			s.readFile(filepath.Join(s.Dir, MirrorFile))
		}
	}
	s.readOptions()
	for i := range keys {
		s.apply(keys[i].variable, &keys[i], value{text: os.Getenv(keys[i].variable)})
	}
	return s
}

// locate finds the home folder and the folder of config.jsonc. Relative ones
// are refused because hooks run wherever the agent's shell happens to be.
func (s *Settings) locate() {
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		s.Home = filepath.Clean(home)
		if resolved, err := disk.RealPath(home); err == nil {
			s.Home = resolved
		}
		s.Dir = filepath.Join(s.Home, ".claude", "time-machine")
	} else {
		s.report("HOME", "", "not set to an absolute path; set it to your home folder")
	}
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		if path, err := s.absolute(value{text: dir}); err != nil {
			s.report("CLAUDE_CONFIG_DIR", "", err.Error())
		} else {
			s.Dir = filepath.Join(path, "time-machine")
		}
	}
	s.StoreDir = s.Dir
}

// apply sets one key over what weaker sources gave. A blank value counts as unset.
func (s *Settings) apply(source string, k *key, v value) {
	v.source, v.text = source, strings.TrimSpace(v.text)
	if v.text == "" {
		return
	}
	if err := k.set(s, v); err != nil {
		s.report(source, k.name, err.Error())
	}
}

func (s *Settings) report(source, key, message string) {
	switch {
	case len(s.Problems) < maxProblems:
		s.Problems = append(s.Problems, Problem{source, key, message})
	case len(s.Problems) == maxProblems:
		s.Problems = append(s.Problems, Problem{source, "", "more problems follow; fix these first"})
	}
}

func (s *Settings) reportUnknown(source, name string) {
	names := make([]string, len(keys))
	for i := range keys {
		names[i] = keys[i].name
	}
	name = shorten(name)
	if near := words.Nearest(fold(name), names); near != "" {
		s.report(source, name, fmt.Sprintf("unknown key; did you mean %q?", near))
		return
	}
	s.report(source, name, "unknown key; the keys are "+strings.Join(names, ", "))
}
