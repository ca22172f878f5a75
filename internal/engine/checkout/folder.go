package checkout

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
)

const hint = "name a new or empty folder outside the project"

// Check refuses a resolved path that is not a new or empty folder outside the project and the store.
func Check(st *store.Store, dir string) error {
	switch {
	case inside(dir, filepath.Dir(st.Dir)):
		return fail.Refused("%q is inside Time Machine's store; nothing was written", dir).Hint(hint)
	case inside(dir, st.Root):
		return fail.Refused("%q is inside the project; nothing was written", dir).Hint(hint+", or use %s", fail.TM("restore"))
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return nil // making it says what is wrong, if anything is
	}
	if !info.IsDir() {
		return fail.Refused("%q exists and is not a folder; nothing was written", dir).Hint(hint)
	}
	folder, err := os.Open(dir)
	if err != nil {
		return fail.Refused("cannot tell whether the folder is empty: %w", err).Hint(hint)
	}
	defer folder.Close()
	if _, err := folder.Readdirnames(1); !errors.Is(err, io.EOF) {
		return fail.Refused("%q is not empty; nothing was written", dir).Hint(hint)
	}
	return nil
}

// claim makes dir, or checks that it is an empty folder.
func claim(st *store.Store, dir string) (created bool, err error) {
	if err := Check(st, dir); err != nil {
		return false, err
	}
	if err = os.MkdirAll(filepath.Dir(dir), 0o777); err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return false, fail.New("cannot make the folder: %w", err).Hint(hint)
	}
	return err == nil, nil
}

// inside goes by identity, so another spelling of outer is no way in. Nothing
// is inside a folder that is gone, which lets a deleted project be put back in its place.
func inside(dir, outer string) bool {
	want, err := os.Stat(outer)
	if err != nil {
		return false
	}
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, want) {
			return true
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}
