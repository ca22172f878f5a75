// Package sqlite knows the files that together make one SQLite database.
package sqlite

import (
	"io"
	"strings"
)

// The endings of a database's side files. The log holds committed changes that the main
// file lacks, the journal takes back half-written ones, and the index is made again from the log.
const (
	Log     = "-wal"
	Journal = "-journal"
	Index   = "-shm"
)

// Sides names the side files of a database.
func Sides(main string) []string { return []string{main + Log, main + Journal, main + Index} }

// Files names all the files of a database, the main one first.
func Files(main string) []string { return append([]string{main}, Sides(main)...) }

// Main returns path without the ending of a side file.
func Main(path string) string {
	for _, ending := range [...]string{Log, Journal, Index} {
		if main, ok := strings.CutSuffix(path, ending); ok && main != "" && !strings.HasSuffix(main, "/") {
			return main
		}
	}
	return path
}

// IsDatabase reports whether r begins as a main file does.
func IsDatabase(r io.Reader) bool { return begins(r, "SQLite format 3\x00") }

// HoldsPages reports whether r is a log or a journal that SQLite would apply to the main file.
func HoldsPages(r io.Reader) bool { return begins(r, "\x37\x7f\x06", "\xd9\xd5\x05\xf9") }

func begins(r io.Reader, magics ...string) bool {
	var head [33]byte // a log's own header is one byte shorter
	_, err := io.ReadFull(r, head[:])
	for _, magic := range magics {
		if err == nil && string(head[:len(magic)]) == magic {
			return true
		}
	}
	return false
}
