package install

import (
	"debug/buildinfo"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"timemachine/internal/fail"
	"timemachine/internal/verbs"
)

// module is the name that the Go toolchain records in each of the programs.
const module = "timemachine"

// A release archive holds this note beside the programs.
const (
	NoteName = "INSTALL.txt"
	Note     = `To install Time Machine, run this here:

    ./tm install

It copies the programs to ~/.local/bin (with --prefix DIR, to DIR/bin) and
registers the plugin with Claude Code. This folder can then be deleted.
`
)

// Unpacked reports whether dir is an unpacked release archive, which is no
// place for the programs to stay.
func Unpacked(dir string) bool {
	data, err := os.ReadFile(filepath.Join(dir, NoteName))
	return err == nil && string(data) == Note
}

// Programs returns the name of every program. The two that uninstall come last,
// so that a removal which stops halfway can be repeated.
func Programs() []string {
	last := []string{"tm-setup", verbs.Dispatcher}
	var names []string
	for _, verb := range verbs.All() {
		if !slices.Contains(names, verb.Program) && !slices.Contains(last, verb.Program) {
			names = append(names, verb.Program)
		}
	}
	return append(names, last...)
}

func (m Marketplace) programNames() []string {
	names := Programs()
	for i, program := range names {
		names[i] = filepath.Join(filepath.Base(m.Bin), program)
	}
	return names
}

// foreign reports whether file is there and is not one of our programs, of any
// version. It is read, not run: nothing says what a stranger's tm would do.
func foreign(file string) bool {
	stat, err := os.Stat(file)
	switch {
	case err != nil:
		return false
	case !stat.Mode().IsRegular():
		return true
	case stat.Size() == 0: // what a power loss leaves
		return false
	}
	info, err := buildinfo.ReadFile(file)
	return err != nil || info.Main.Path != module
}

// CopyPrograms brings the programs from another folder into Bin. It touches
// nothing if one is missing there, or would replace something that is not ours.
func (m Marketplace) CopyPrograms(from string) error {
	if err := m.checkFolder(); err != nil {
		return err
	}
	for _, program := range Programs() {
		if err := need(from, program); err != nil {
			return err
		}
		if file := filepath.Join(m.Bin, program); foreign(file) {
			return fail.Refused("%s exists and is not Time Machine's; nothing was changed", file).
				Hint("move it out of the way, or %s", elsewhere)
		}
	}
	r := m.receipt()
	return m.renew(r, &r.Programs, m.programNames(), func() error { return m.swapPrograms(from) })
}

// swapPrograms copies them all before it renames any, so that a full disk leaves
// the old set whole, and a hook that starts meanwhile finds a whole program.
func (m Marketplace) swapPrograms(from string) error {
	staged := map[string]string{}
	defer func() {
		for _, temp := range staged {
			_ = os.Remove(temp) // gone already, unless something failed
		}
	}()
	for _, program := range Programs() {
		data, err := os.ReadFile(filepath.Join(from, program))
		if err != nil {
			return err
		}
		if staged[program], err = stage(m.Bin, data, 0o755); err != nil {
			return err
		}
	}
	for _, program := range Programs() {
		if err := os.Rename(staged[program], filepath.Join(m.Bin, program)); err != nil {
			return err
		}
	}
	return nil
}

func need(dir, program string) error {
	if _, err := exec.LookPath(filepath.Join(dir, program)); err != nil {
		return fail.New("the plugin needs %s in %s: %w", program, dir, errors.Unwrap(err)).
			Hint(`unpack the whole archive again, or run "make install" in a clone`)
	}
	return nil
}

// replace writes file in one step.
func replace(file string, data []byte, mode fs.FileMode) error {
	temp, err := stage(filepath.Dir(file), data, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	return os.Rename(temp, file)
}

// stage writes data under a temporary name in dir, which it makes if need be.
func stage(dir string, data []byte, mode fs.FileMode) (string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	temp, err := os.CreateTemp(dir, ".new-*")
	if err != nil {
		return "", err
	}
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Chmod(mode), temp.Close()); err != nil {
		return "", errors.Join(err, os.Remove(temp.Name()))
	}
	return temp.Name(), nil
}
