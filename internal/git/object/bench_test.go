package object

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func BenchmarkOneObject(b *testing.B) {
	for name, size := range map[string]int{"2KiB": 2 << 10, "32KiB": 32 << 10} {
		data := bytes.Repeat([]byte("a line of text.\n"), size/16)
		b.Run(name+"/native", func(b *testing.B) {
			dir := newDB(b).Dir()
			for i := uint64(0); b.Loop(); i++ {
				binary.BigEndian.PutUint64(data, i)
				store(b, Open(dir), asLoose, data)
			}
		})
		b.Run(name+"/git", func(b *testing.B) {
			db := newDB(b)
			for i := uint64(0); b.Loop(); i++ {
				binary.BigEndian.PutUint64(data, i)
				git(b, db, string(data), "hash-object", "-w", "--stdin")
			}
		})
	}
}

func BenchmarkIncompressible(b *testing.B) {
	data := noise(1, 32<<20)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		store(b, newDB(b), asLoose, data)
	}
}

func BenchmarkGoSource(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	check(b, err)
	var paths []string
	var total int64
	check(b, filepath.Walk(strings.TrimSpace(string(root))+"/src/", func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			paths, total = append(paths, path), total+info.Size()
		}
		return err
	}))
	b.Run("native", func(b *testing.B) {
		for b.Loop() {
			db := newDB(b)
			packFiles(b, db, paths)
			info, err := os.Stat(glob(b, db, packDir+"/*.pack")[0])
			check(b, err)
			b.ReportMetric(100*float64(info.Size())/float64(total), "%size")
		}
	})
	b.Run("git", func(b *testing.B) {
		for b.Loop() {
			git(b, newDB(b), strings.Join(paths, "\n"), "hash-object", "-w", "--no-filters", "--stdin-paths")
		}
	})
}

func packFiles(b *testing.B, db *DB, paths []string) {
	b.Helper()
	batch := db.NewBatch()
	batch.Expect(len(paths))
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		wg.Go(func() {
			for i := first; i < len(paths); i += workers {
				data, err := os.ReadFile(paths[i])
				if err == nil {
					_, err = batch.Put(Blob, data)
				}
				if err != nil {
					b.Error(err)
				}
			}
		})
	}
	wg.Wait()
	check(b, batch.Commit())
}
