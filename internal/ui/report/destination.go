package report

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
)

// Destination is a place where a page can be put without loss.
type Destination struct {
	// Path is absolute, and for a file has its symlinks resolved.
	Path string
	// Stream says that it is a pipe or a device, which is written to rather than replaced.
	Stream bool
}

// NewDestination checks the name of a file. One that exists must be empty or an earlier page.
func NewDestination(name string) (Destination, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return Destination{}, err
	}
	info, err := os.Stat(path)
	switch {
	case strings.HasSuffix(name, "/") || err == nil && info.IsDir():
		return Destination{}, fail.Usage("%q names a folder", name).Hint("name a file, such as %s", filepath.Join(name, "report.html"))
	case errors.Is(err, fs.ErrNotExist) && disk.Exists(path):
		return Destination{}, fail.Refused("%q is a link that leads nowhere; nothing was written", name).Hint("choose another name")
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		folder, missing := disk.RealPath(filepath.Dir(path))
		if missing != nil || errors.Is(err, syscall.ENOTDIR) {
			return Destination{}, fail.New("there is no folder %q", filepath.Dir(name)).Hint("make it, or choose another")
		}
		return Destination{Path: filepath.Join(folder, filepath.Base(path))}, nil
	case err != nil:
		return Destination{}, err
	case !info.Mode().IsRegular():
		return Destination{Path: path, Stream: true}, nil
	case info.Size() > 0 && !isPage(path):
		return Destination{}, fail.Refused("%q exists and is not a report; it was left as it is", name).Hint("choose another name, or remove the file first")
	}
	path, err = disk.RealPath(path)
	return Destination{Path: path}, err
}

// Save writes the page. A file appears whole or not at all, and only its owner can read it.
func (d Destination) Save(page []byte) error {
	write := disk.Publish
	if d.Stream {
		write = func(name string, data []byte) error { return os.WriteFile(name, data, disk.FilePerm) }
	}
	err := write(d.Path, page)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // its path is that of the temporary file
	}
	if err != nil {
		return fail.New("cannot write %q: %w", d.Path, err).Hint("choose another place with -o")
	}
	return nil
}

func isPage(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, len(signature))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == signature
}
