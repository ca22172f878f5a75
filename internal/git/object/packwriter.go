package object

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"
)

// packWriter appends finished entries to a pack that is not yet published.
type packWriter struct {
	mu      sync.Mutex
	file    *temp
	out     *bufio.Writer
	size    int64
	entries []indexEntry
}

func (db *DB) newPackWriter() (*packWriter, error) {
	t, err := db.newTemp("pack")
	if err != nil {
		return nil, err
	}
	// The count stays zero until finish.
	if _, err := t.WriteString(packMagic + "\x00\x00\x00\x00"); err != nil {
		t.discard()
		return nil, err
	}
	return &packWriter{file: t, out: bufio.NewWriterSize(t, 4*chunkSize), size: packHeader}, nil
}

// add appends an entry: its header and its compressed bytes.
func (w *packWriter) add(id ID, entry io.Reader) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	crc := crc32.NewIEEE()
	n, err := io.Copy(io.MultiWriter(w.out, crc), entry)
	w.entries = append(w.entries, indexEntry{id, crc.Sum32(), w.size})
	w.size += n
	return err
}

// finish makes the pack and its index durable and then publishes them, the
// index last, since readers look for that.
func (w *packWriter) finish() error {
	packSum, err := w.seal()
	if err != nil {
		return err
	}
	stem := "pack-" + packSum.String()
	idx, err := w.file.db.newTemp(stem + ".idx")
	if err != nil {
		return err
	}
	defer idx.discard()
	if err := writeIndex(idx, w.entries, packSum); err != nil {
		return err
	}
	if err := syncPaths([]string{w.file.Name(), idx.Name()}); err != nil {
		return err
	}
	if err := w.file.publish(packDir + "/" + stem + ".pack"); err != nil {
		return err
	}
	if err := idx.publish(packDir + "/" + stem + ".idx"); err != nil {
		return err
	}
	w.file.db.trust(w.file.db.path(packDir + "/" + stem))
	return nil
}

// seal fills in the count and appends the checksum. That covers the count, so
// it takes a second pass over the file.
func (w *packWriter) seal() (ID, error) {
	if err := w.out.Flush(); err != nil {
		return ID{}, err
	}
	count := binary.BigEndian.AppendUint32(nil, uint32(len(w.entries)))
	if _, err := w.file.WriteAt(count, int64(len(packMagic))); err != nil {
		return ID{}, err
	}
	packSum, err := checksum(w.file, w.size)
	if err != nil {
		return ID{}, err
	}
	_, err = w.file.Write(packSum[:])
	return packSum, err
}
