package install

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/ui/verbs"
)

// NoteName is the file in which a release archive holds Note, beside the programs.
const NoteName = "INSTALL.txt"

// Note says how to install from an archive.
//
//go:embed INSTALL.txt
var Note string

// Unpacked reports whether dir is an unpacked release archive, which is no
// place for the programs to stay unless they have been installed there.
func Unpacked(dir string) bool {
	return string(readSmall(filepath.Join(dir, NoteName))) == Note && !around(dir).Installed()
}

// Programs returns the name of every program. The two that uninstall come last,
// so that a removal which stops halfway can be repeated.
func Programs() []string {
	last := []string{"tm-setup", verbs.Dispatcher}
	names := []string{"tm-hook"} // it has no verb
	for _, verb := range verbs.All() {
		if !slices.Contains(names, verb.Program) && !slices.Contains(last, verb.Program) {
			names = append(names, verb.Program)
		}
	}
	return append(names, last...)
}

func (in Installation) programNames() []string {
	names := Programs()
	for i, program := range names {
		names[i] = filepath.Join(in.binName, program)
	}
	return names
}

// CopyPrograms brings the programs from another folder into Bin. It touches
// nothing if one is missing there, or would replace something that is not ours.
func (in Installation) CopyPrograms(from string) error {
	if err := in.checkFolder(); err != nil {
		return err
	}
	for _, program := range Programs() {
		if err := need(from, program); err != nil {
			return err
		}
		if in.foreign(filepath.Join(in.binName, program)) {
			return fail.Refused("%s exists and is not Time Machine's; nothing was changed", filepath.Join(in.Bin, program)).
				Hint("move it out of the way, or %s", elsewhere)
		}
	}
	r := in.receipt()
	return in.renew(r, &r.Programs, in.programNames(), func() error { return in.swapPrograms(from) })
}

// swapPrograms copies them all before it renames any, so that a full disk leaves
// the old set whole, and a hook that starts meanwhile finds a whole program.
func (in Installation) swapPrograms(from string) error {
	for _, program := range Programs() {
		file := filepath.Join(in.Bin, program)
		defer os.Remove(staged(file)) // gone by then, unless something fails
		data, err := os.ReadFile(filepath.Join(from, program))
		if err != nil {
			return err
		}
		if err := stage(file, data, 0o755); err != nil {
			return err
		}
	}
	for _, program := range Programs() {
		file := filepath.Join(in.Bin, program)
		if err := os.Rename(staged(file), file); err != nil {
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
