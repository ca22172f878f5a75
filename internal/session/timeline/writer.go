package timeline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/words"
)

// Writer is a session under its lock, which is what makes step numbers unique.
type Writer struct {
	*Session
	State   *State
	file    *os.File
	saved   int    // the file's length
	written []byte // by the last Save
}

// Lock opens the session for writing, and starts it if it does not exist.
// Hold it briefly: every call of the session's agents waits for it.
func (s *Session) Lock(ctx context.Context) (*Writer, error) {
	if err := s.RequireOwn(); err != nil {
		return nil, err
	}
	file, err := s.lock(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		// The store's own folder is not made again: it may just have followed its project.
		_ = os.Mkdir(filepath.Dir(s.Dir), disk.FolderPerm) // the next one reports any trouble
		if err = os.Mkdir(s.Dir, disk.FolderPerm); err == nil || errors.Is(err, fs.ErrExist) {
			file, err = s.lock(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	w := &Writer{Session: s, file: file}
	saved := bytes.NewBuffer(make([]byte, 0, 6<<10))
	if _, err = saved.ReadFrom(file); err == nil {
		w.saved = saved.Len()
		w.State, err = s.recoverState(saved.Bytes())
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return w, nil
}

// Append numbers a step and writes it. A step that names no branch, parent or
// turn continues the present ones.
func (w *Writer) Append(step *Step) error {
	step.Session, step.Time = w.ID, time.Now().UTC().Truncate(time.Microsecond)
	step.Status, step.Standing = cmp.Or(step.Status, OK), ""
	if step.Kind == Baseline {
		step.N, step.Branch = 0, MainBranch
	} else {
		last := w.State.Last
		step.N, step.Parent = last+1, cmp.Or(step.Parent, &last)
		step.Branch, step.Turn = cmp.Or(step.Branch, w.State.Branch), cmp.Or(step.Turn, w.State.Turn)
	}
	if step.ByAgent() {
		step.Host = w.State.Host
	}
	line, err := words.JSON(step)
	if err != nil {
		return err
	}
	size, err := disk.AppendLine(w.path(stepsName), line)
	if err != nil {
		return err
	}
	w.State.absorb(step)
	w.State.Size = size
	return nil
}

// Sync makes the steps written so far survive a power loss.
func (s *Session) Sync() error {
	sessions := filepath.Dir(s.Dir)
	return errors.Join(disk.Sync(s.path(stepsName)), disk.Sync(s.Dir), disk.Sync(sessions), disk.Sync(filepath.Dir(sessions)))
}

// Close saves the state and lets the next writer in.
func (w *Writer) Close() error {
	err := errors.Join(w.Save(), disk.Unlock(w.file))
	if w.Resident {
		go decodeAhead(w.written)
	}
	return err
}

// Save writes the state, so that it survives a kill.
func (w *Writer) Save() error {
	data, err := w.State.encode()
	if err == nil {
		_, err = w.file.WriteAt(data, 0)
	}
	if err == nil && len(data) < w.saved {
		err = w.file.Truncate(int64(len(data)))
	}
	w.saved, w.written = max(w.saved, len(data)), data
	return err
}
