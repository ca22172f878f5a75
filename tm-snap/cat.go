package main

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

type catCommand struct {
	Step string `arg:"" name:"n" complete:"step,before,turn,now" help:"The step: 3, 3^ (before it), t2 (a turn), ID:3 or now."`
	Path string `arg:"" help:"The file, from the current folder."`
}

func (*catCommand) Help() string {
	return `A pipe gets the exact bytes; on a terminal, control characters are escaped.
A symlink prints its target.

Examples:
	tm cat 3^ src/app.py > /tmp/app.py  save the file as step 3 found it`
}

func (c *catCommand) Run(env *cli.Env) error {
	h, err := env.Open()
	if err != nil {
		return err
	}
	paths, err := env.Paths(h.Store, []string{c.Path})
	if err != nil {
		return err
	}
	state, err := filesAt(env, h, c.Step)
	if err != nil {
		return err
	}
	path := h.Store.Spell(paths[0], state.Snapshot)
	file, err := state.Lookup(path)
	if err != nil {
		return err
	}
	if file.IsZero() {
		return absent(state, path)
	}
	body, size, err := h.Store.DB.Stream(file.ID)
	if err != nil {
		return damaged(path, err)
	}
	defer body.Close()
	switch {
	case env.JSON:
		err = printContent(env, newEntry(path, file, size), body)
	case readByPerson(env):
		env.Page()
		err = copyEscaped(env.Out, body)
	default:
		_, err = io.Copy(env.Out, body)
	}
	if errors.Is(err, object.ErrCorrupt) {
		return damaged(path, err)
	}
	return err
}

// readByPerson says that raw bytes would reach a screen.
func readByPerson(env *cli.Env) bool { return env.Terminal || env.Slash || env.Tree }

func printContent(env *cli.Env, file entry, body io.Reader) error {
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	record := struct {
		entry
		Text  *string `json:"content,omitempty"`
		Bytes []byte  `json:"content_b64,omitempty"`
	}{entry: file, Bytes: data}
	if utf8.Valid(data) {
		record.Text, record.Bytes = new(string(data)), nil
	}
	return env.PrintJSON(record)
}

// copyEscaped works in pieces, since a file may be one huge line.
func copyEscaped(out io.Writer, body io.Reader) error {
	pieces := bufio.NewScanner(body)
	pieces.Split(wholeRunes)
	for pieces.Scan() {
		if _, err := io.WriteString(out, words.EscapeText(pieces.Text())); err != nil {
			return err
		}
	}
	return pieces.Err()
}

// wholeRunes splits anywhere but inside a character.
func wholeRunes(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	for i := max(0, end-utf8.UTFMax+1); i < end && !atEOF; i++ {
		if !utf8.FullRune(data[i:]) {
			end = i
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

func damaged(path string, err error) error {
	return fail.New("the stored copy of %q is damaged: %w", path, err).Hint("try the same file at another step")
}

// absent says why a snapshot has no file at path.
func absent(state *history.State, path string) error {
	at, list := "now", fail.TM("ls", state.Name)
	if state.Step != nil {
		at = "at step " + state.Name
	}
	if state.Step != nil && !strings.Contains(state.Name, ":") {
		list = list.In(state.Session.ID)
	}
	dir, err := state.Folder(path)
	if err != nil {
		return err
	}
	reason, err := state.Coverage().Gap(path, dir.Exists)
	if err != nil {
		return err
	}
	if path == "" {
		dir.Exists, reason = true, ""
	}
	switch {
	case reason == snapshot.Ignored:
		return fail.New("%q is ignored %s, so the snapshot does not hold it", path, at).
			Hint("ignored files are never copied; see .gitignore, .tmignore and the ignored setting")
	case reason == snapshot.TooLarge:
		return fail.New("%q was skipped %s: %s", path, at, reason).Hint("raise maxFileSize to cover it from now on")
	case reason != "":
		return fail.New("%q was skipped %s: %s", path, at, reason).Hint("see what is not covered with: %s", fail.TM("status"))
	case dir.Exists && dir.Holds != snapshot.Files:
		return fail.New("%q is a folder with no covered files %s", cmp.Or(path, "."), at).Hint("list the files with: %s", list)
	case dir.Exists:
		return fail.New("%q is a folder %s", cmp.Or(path, "."), at).Hint("list the files with: %s", list)
	}
	return fail.New("there is no file %q %s", path, at).Hint("list the files with: %s", list)
}
