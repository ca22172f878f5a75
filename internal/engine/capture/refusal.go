package capture

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

const (
	refusalName = "refused"
	refusalLife = 5 * time.Minute
)

// Refused returns a recent refusal of a project that is over a limit. Finding
// that out means counting a million files, which no call should wait for twice.
// A change at the top of the project, or to its rules there, gets a new count.
func Refused(st *store.Store) error {
	name := st.Path("cache", refusalName)
	info, err := os.Stat(name)
	if err != nil || time.Since(info.ModTime()) > refusalLife {
		return nil
	}
	data, _ := os.ReadFile(name)
	if reason, ok := strings.CutPrefix(string(data), refusalStamp(st)); ok {
		return errors.New(reason)
	}
	return nil
}

func rememberRefusal(st *store.Store, reason error) {
	_ = disk.Publish(st.CacheFile(refusalName), []byte(refusalStamp(st)+reason.Error()))
}

func forgetRefusal(st *store.Store) { _ = os.Remove(st.Path("cache", refusalName)) }

func refusalStamp(st *store.Store) string {
	stamp := fmt.Sprintf("%q %d", st.Settings.Ignored, st.Settings.MaxFileSize)
	names := []string{"."}
	for _, file := range snapshot.RuleFiles {
		names = append(names, file.Name)
	}
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(st.Root, name)); err == nil {
			stamp += fmt.Sprintf(" %s %d %d", name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp + "\n"
}
