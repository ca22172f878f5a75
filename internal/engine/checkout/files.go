package checkout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/parallel"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

const (
	// maxRun bounds the files of one folder that a core takes at a time.
	maxRun = 256
	// maxTwin is the largest file that is read from the project, which takes it into memory.
	maxTwin = 16 << 20
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// writeAll writes on all cores and returns the failures in the order of the files.
// Each core has a folder to itself, since creating a file locks its folder.
func (x *writer) writeAll(files []snapshot.Change, write func(*os.Root, snapshot.Change) error) []error {
	byFolder := map[string][]int{}
	for i, c := range files {
		dir := snapshot.Parent(c.Path)
		byFolder[dir] = append(byFolder[dir], i)
	}
	var runs [][]int
	for _, all := range byFolder {
		runs = slices.AppendSeq(runs, slices.Chunk(all, maxRun))
	}
	errs := make([]error, len(files))
	_ = parallel.Each(context.Background(), runs, func(_ context.Context, run []int) error { // errs has the failures
		folder, closed := x.root.OpenRoot(cmp.Or(snapshot.Parent(files[run[0]].Path), "."))
		if closed == nil {
			defer folder.Close()
		}
		for _, i := range run {
			err := closed
			if err == nil {
				err = write(folder, files[i])
			}
			if err != nil {
				errs[i] = fmt.Errorf("%q is missing: %w", files[i].Path, err)
			}
		}
		return nil
	})
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

func (x *writer) writeFile(folder *os.Root, c snapshot.Change) error {
	twin, _ := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(twin)
	var body io.Reader = twin
	if !x.readTwin(twin, c) {
		stored, _, err := x.db.Stream(c.New.ID)
		if err != nil {
			return err
		}
		defer stored.Close()
		body = stored
	}
	name := snapshot.Base(c.Path)
	out, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	n, err := io.Copy(out, body) // the stream checks the hash at its end
	if err == nil {
		err = chmod(out, c.New.Perm)
	}
	if err = errors.Join(err, out.Close()); err != nil {
		return errors.Join(err, folder.Remove(name))
	}
	x.bytes.Add(n)
	return nil
}

// readTwin reads the project's file of that name, and reports whether it has the wanted bytes.
// Most do, and to hash them takes a tenth of the time that inflating takes.
func (x *writer) readTwin(into *bytes.Buffer, c snapshot.Change) bool {
	if x.project == "" {
		return false
	}
	f, err := disk.Open(x.project+"/"+c.Path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK)
	if err != nil {
		return false
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxTwin {
		return false
	}
	into.Reset()
	into.Grow(int(info.Size()) + bytes.MinRead)
	_, err = into.ReadFrom(io.LimitReader(f, info.Size()))
	return err == nil && object.Hash(object.Blob, into.Bytes()) == c.New.ID
}

func (x *writer) writeLink(folder *os.Root, c snapshot.Change) error {
	_, target, err := x.db.Read(c.New.ID)
	if err != nil {
		return err
	}
	return folder.Symlink(string(target), snapshot.Base(c.Path))
}
