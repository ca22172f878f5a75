// Package dist packs built programs into release archives. It needs no tar and
// no checksum tool, whose flags differ between systems, and the same input
// gives the same bytes.
package dist

import (
	"archive/tar"
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"timemachine/internal/base/disk"
	"timemachine/internal/setup/install"
)

// ChecksumsName is the file that lists the archives, as sha256sum does.
const ChecksumsName = "SHA256SUMS"

// Release is one version's set of archives.
type Release struct {
	Version   string
	Time      time.Time // given to every file
	Source    string    // the folder of LICENSE and README.md
	Built     string    // holds a folder of programs for each platform
	Platforms []string  // such as linux-amd64
}

// Pack writes an archive for each platform and their checksums into dir, in
// place of those of any earlier release, and returns the files.
func (r Release) Pack(dir string) ([]string, error) {
	if len(r.Platforms) == 0 {
		return nil, errors.New("no platform is named")
	}
	if err := dropEarlier(dir); err != nil {
		return nil, err
	}
	var files []string
	var sums bytes.Buffer
	for _, platform := range r.Platforms {
		// A tag may hold a slash.
		folder := prefix + strings.ReplaceAll(cmp.Or(r.Version, "devel"), "/", "-") + "-" + platform
		data, err := r.archive(folder, filepath.Join(r.Built, platform))
		if err != nil {
			return nil, err
		}
		file := filepath.Join(dir, folder+suffix)
		if err := os.WriteFile(file, data, 0o644); err != nil {
			return nil, err
		}
		files = append(files, file)
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), folder+suffix)
	}
	file := filepath.Join(dir, ChecksumsName)
	return append(files, file), os.WriteFile(file, sums.Bytes(), 0o644)
}

// How the name of an archive begins and ends.
const (
	prefix = "time-machine-"
	suffix = ".tar.gz"
)

// dropEarlier deletes the archives of the last run, which the new checksums would not cover.
func dropEarlier(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	listed, _ := os.ReadFile(filepath.Join(dir, ChecksumsName)) // there is none at first
	for name := range strings.FieldsSeq(string(listed)) {
		if name == filepath.Base(name) && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			if err := disk.Remove(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r Release) archive(folder, programs string) ([]byte, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	add := func(name string, mode int64, data []byte) error {
		if err := archive.WriteHeader(&tar.Header{Name: folder + "/" + name, Mode: mode, Size: int64(len(data)), ModTime: r.Time}); err != nil {
			return err
		}
		_, err := archive.Write(data)
		return err
	}
	addFiles := func(dir string, mode int64, names ...string) error {
		for _, name := range names {
			data, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return err
			}
			if err := add(name, mode, data); err != nil {
				return err
			}
		}
		return nil
	}
	err := errors.Join(
		add("", 0o755, nil),
		add(install.NoteName, 0o644, []byte(install.Note)),
		addFiles(r.Source, 0o644, "LICENSE", "README.md"),
		addFiles(programs, 0o755, install.Programs()...),
		archive.Close(),
		zipper.Close(),
	)
	return packed.Bytes(), err
}
