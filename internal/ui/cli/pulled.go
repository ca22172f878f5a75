package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/session/timeline"
)

// ShowFirst keeps a pulled session's command from running until an earlier invocation has shown it
// to a person, whole and unmasked. If run is set and none has, it shows the command and refuses.
func (e *Env) ShowFirst(session *timeline.Session, line string, run bool) error {
	if !session.Pulled() {
		return nil
	}
	mark := filepath.Join(session.Dir, "shown-"+timeline.Hash([]byte(line)))
	if run && disk.Exists(mark) {
		return nil
	}
	e.Warnf("this command is from someone else's session, %s; read it before you run it:", timeline.ShortID(session.ID))
	_, _ = fmt.Fprintf(e.Err, "\n  %s\n\n", words.Escape(line))
	var err error
	if e.RequirePerson() == nil {
		err = os.WriteFile(mark, nil, disk.FilePerm)
	}
	if !run || err != nil {
		return err
	}
	return fail.Refused("the command had not been shown before; nothing was run").Hint("if you trust it, and the files that it runs, type the same again")
}
