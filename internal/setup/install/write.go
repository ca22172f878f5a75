package install

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Lock waits until no other install or uninstall is at work in the prefix. It
// locks the folder itself, so that it leaves no file. Where that cannot be done,
// as in a prefix that is missing or on NFS, the work goes on without it.
func (in Installation) Lock() (unlock func()) {
	dir, err := os.Open(in.Prefix())
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX)
	return func() { dir.Close() }
}

// staged is the name under which file is written. It is always the same, so that
// the next install or uninstall finds what one that was cut off has left.
func staged(file string) string {
	return filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+".tm-new")
}

// stage writes data under file's staged name, and makes its folder if need be.
// Unlike the store's files, these are for other users too.
func stage(file string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	_ = os.Remove(staged(file)) // if it stays, the next call says so
	temp, err := os.OpenFile(staged(file), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	return errors.Join(err, temp.Chmod(mode), temp.Close())
}

// replace writes file in one step.
func replace(file string, data []byte, mode fs.FileMode) error {
	defer os.Remove(staged(file))
	if err := stage(file, data, mode); err != nil {
		return err
	}
	return os.Rename(staged(file), file)
}

// WriteManual writes man pages and completion scripts, keyed by their paths from
// the prefix. It returns those that it left out because another file has the name.
func (in Installation) WriteManual(files map[string][]byte) (taken []string, err error) {
	r := in.receipt()
	var names []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if in.foreign(name) {
			taken = append(taken, filepath.Join(in.Prefix(), name))
		} else {
			names = append(names, name)
		}
	}
	return taken, in.renew(r, &r.Manual, names, func() error {
		for _, name := range names {
			if err := replace(filepath.Join(in.Prefix(), name), files[name], 0o644); err != nil {
				return err
			}
		}
		return nil
	})
}
