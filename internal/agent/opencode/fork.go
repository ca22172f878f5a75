package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

const (
	// importThenStart is the printed command. An import belongs to the folder in which it runs, and a second one adds nothing.
	// With plugins it waits for OpenCode's own install, so it leaves no lock.
	importThenStart = `opencode import "$0" >/dev/null && exec "$@"`
	commandLimit    = time.Minute
)

// Fork shortens OpenCode's export of the conversation, for its import. Its own fork cuts only
// between messages, and keeps the old paths.
func (a Adapter) Fork(cut adapter.Cut) (adapter.Forked, error) {
	talk, err := export(cut)
	if err == nil {
		err = talk.shorten(cut)
	}
	if err != nil {
		return adapter.Forked{}, err
	}
	id, data := talk.copy(cut)
	file := filepath.Join(filepath.Dir(cut.Transcript), "time-machine-forks", id+".json")
	if err := adapter.WriteCopy(file, data); err != nil {
		return adapter.Forked{}, err
	}
	f := adapter.Forked{Session: id, Resume: []string{name, "--session", id}, Written: []string{file}}
	// In place the folder is there already, so that a running OpenCode can open the copy.
	if cut.Here() && run(cut, cut.To, nil, "import", file) == nil {
		f.Discard()
		f.Written = nil
		f.Notes = []string{fmt.Sprintf("In a running OpenCode, type /sessions and choose %q.", talk.title(cut))}
		return f, nil
	}
	f.Resume = append([]string{"sh", "-c", importThenStart, file}, f.Resume...)
	return f, nil
}

// Start says that the original is not guarded, since the rule for that is part of a copied conversation.
func (Adapter) Start(cut adapter.Cut) adapter.Forked {
	f := adapter.Forked{Resume: []string{name}}
	if !cut.Here() {
		f.Notes = []string{"Edits to the original folder are not denied. By default OpenCode asks first."}
	}
	return f
}

func export(cut adapter.Cut) (*conversation, error) {
	if info, err := os.Stat(cut.Transcript); err != nil || !info.Mode().IsRegular() {
		return nil, adapter.ErrNoTranscript
	}
	// OpenCode may end before a pipe has taken all that it printed.
	out, err := os.CreateTemp("", "tm-export-")
	if err != nil {
		return nil, fmt.Errorf("it cannot be exported (%w)", err)
	}
	defer out.Close()
	_ = os.Remove(out.Name()) // it holds prompts, so that not even a kill may leave it
	// In a project, OpenCode would write to .git.
	switch err := run(cut, "/", out, "export", cut.Session); {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("opencode is not on PATH, so it cannot be asked for the conversation")
	case err != nil:
		return nil, fmt.Errorf("opencode export %s failed (%w)", cut.Session, err)
	}
	var talk conversation
	if _, err := out.Seek(0, 0); err != nil || json.NewDecoder(out).Decode(&talk) != nil || !talk.understood(cut.Session) {
		return nil, adapter.ErrNotUnderstood
	}
	return &talk, nil
}

// run starts OpenCode without plugins, on the database that has the original.
func run(cut adapter.Cut, dir string, out *os.File, verb, argument string) error {
	// At its start OpenCode installs packages into its config folder. A short command ends in the middle of that,
	// and leaves a lock for which the user's next start would wait a minute. So this one gets folders of its own.
	scratch, err := os.MkdirTemp("", "tm-opencode-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, verb, "--pure", argument)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "OPENCODE_DB="+cut.Transcript, "XDG_STATE_HOME="+scratch, "XDG_CONFIG_HOME="+scratch,
		"OPENCODE_CONFIG_DIR=", "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true")
	if out != nil {
		cmd.Stdout = out
	}
	return cmd.Run()
}

// object is JSON whose unknown fields are kept as they were written.
type object map[string]json.RawMessage

func (o object) set(field string, value any) { o[field] = timeline.EncodeInput(value) }

// get returns a field, or the zero value if it is missing or has another type.
func get[T any](o object, field string) (value T) {
	_ = json.Unmarshal(o[field], &value)
	return value
}
