package settings

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// A key is one setting. Its set function leaves the settings alone when it fails.
type key struct {
	name     string
	variable string
	set      func(*Settings, value) error
}

// keys holds only constants and plain functions, so it costs nothing at start.
var keys = [...]key{
	{"storeDir", "TM_STORE_DIR", (*Settings).setStoreDir},
	{"workspace", "TM_WORKSPACE", (*Settings).setWorkspace},
	{"retentionDays", "TM_RETENTION_DAYS", func(s *Settings, v value) error { return v.count(&s.RetentionDays, 0, maxDays) }},
	{"maxStoreSize", "TM_MAX_STORE_SIZE", func(s *Settings, v value) error { return v.size(&s.MaxStoreSize) }},
	{"maxFileSize", "TM_MAX_FILE_SIZE", func(s *Settings, v value) error { return v.size(&s.MaxFileSize) }},
	{"ignored", "TM_IGNORED", func(s *Settings, v value) error { return v.patterns(&s.Ignored) }},
	{"keepIgnored", "TM_KEEP_IGNORED", (*Settings).setKeepIgnored},
	{"autoSnapshot", "TM_AUTO_SNAPSHOT", func(s *Settings, v value) error { return v.boolean(&s.AutoSnapshot) }},
	{"skipSearchBash", "TM_SKIP_SEARCH_BASH", func(s *Settings, v value) error { return v.boolean(&s.SkipSearchBash) }},
	{"recordModelOutput", "TM_RECORD_MODEL_OUTPUT", func(s *Settings, v value) error { return v.boolean(&s.RecordModelOutput) }},
	{"watch", "TM_WATCH", func(s *Settings, v value) error { return v.boolean(&s.Watch) }},
	{"watchWith", "TM_WATCH_WITH", func(s *Settings, v value) error {
		return v.choice(&s.WatchWith, "auto", "inotify", "watchman", "scan")
	}},
	{"timeoutSeconds", "TM_TIMEOUT_SECONDS", func(s *Settings, v value) error { return v.seconds(&s.Timeout) }},
	{"cleanUntracked", "TM_CLEAN_UNTRACKED", func(s *Settings, v value) error { return v.boolean(&s.CleanUntracked) }},
	{"maxCheckpoints", "TM_MAX_CHECKPOINTS", func(s *Settings, v value) error { return v.count(&s.MaxCheckpoints, 1, maxCount) }},
	{"maxDiffChars", "TM_MAX_DIFF_CHARS", func(s *Settings, v value) error { return v.count(&s.MaxDiffChars, 1, maxCount) }},
	{"modelTools", "TM_MODEL_TOOLS", func(s *Settings, v value) error { return v.choice(&s.ModelTools, "off", "read", "rollback") }},
}

const (
	maxDays  = 100_000 // more would overflow a time.Duration and put the cut-off in the future
	maxCount = 1_000_000_000
)

func defaults() Settings {
	return Settings{
		RetentionDays:  14,
		MaxStoreSize:   5 << 30,
		MaxFileSize:    50 << 20,
		AutoSnapshot:   true,
		Watch:          true,
		WatchWith:      "auto",
		Timeout:        30 * time.Second,
		CleanUntracked: true,
		MaxCheckpoints: 50,
		MaxDiffChars:   400_000,
		ModelTools:     "read",
	}
}

// lookup finds a key however its words are joined or capitalised.
func lookup(name string) *key {
	name = fold(name)
	for i := range keys {
		if strings.EqualFold(name, keys[i].name) {
			return &keys[i]
		}
	}
	return nil
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, name)
}

// setStoreDir does not fall back to a weaker source when the path is relative:
// snapshots would pile up in a place that the user asked to move them from.
func (s *Settings) setStoreDir(v value) error {
	path, err := s.absolute(v)
	switch {
	case errors.Is(err, errNotText):
		return err
	case err != nil:
		s.StoreDir, s.StoreDirProblem = s.Dir, Problem{v.source, "storeDir", err.Error()}.String()
	default:
		s.StoreDir, s.StoreDirProblem = path, ""
	}
	return nil
}

func (s *Settings) setKeepIgnored(v value) error {
	if decimal(strings.TrimSpace(strings.TrimRightFunc(v.text, unicode.IsLetter))) == 0 {
		s.KeepIgnored = 0
	} else if v.size(&s.KeepIgnored) != nil {
		return fmt.Errorf(`%v is not a size; write it like "10MiB", or 0 for off`, v)
	}
	s.KeepIgnoredFrom = v.source
	return nil
}

func (s *Settings) setWorkspace(v value) error {
	path, err := s.absolute(v)
	if err == nil {
		s.Workspace = path
	}
	return err
}
