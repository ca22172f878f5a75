package disk

import "golang.org/x/sys/unix"

// Exchange swaps two names in one step, where the file system can.
func Exchange(fromDir int, from string, toDir int, to string) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_SWAP)
}

// RenameExclusive fails if the new name is taken.
func RenameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_EXCL)
}
