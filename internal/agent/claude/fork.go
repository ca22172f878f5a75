package claude

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// Fork saves the copy as a session of the fork's folder. Unlike one made by --fork-session,
// it exists before its first prompt, and /resume opens it in a running Claude Code.
func (a Adapter) Fork(cut adapter.Cut) (adapter.Forked, error) {
	c, err := readConversation(cut.Transcript)
	if err != nil {
		return adapter.Forked{}, err
	}
	for _, r := range c.rows {
		cut.Paths.Also(r.Cwd)
		for _, b := range r.blocks {
			cut.Paths.Also(adapter.Field(b.Input, pathField(b.Name)))
		}
	}
	rows, err := c.upTo(cut)
	if err != nil {
		return adapter.Forked{}, err
	}
	id := adapter.NewUUID()
	lines := make([][]byte, 0, len(rows)+1)
	for _, r := range rows {
		lines = append(lines, r.copyFor(id, cut.Paths))
	}
	path := filepath.Join(transcriptFolder(cut), id+".jsonl")
	if err := adapter.WriteCopy(path, append(lines, noteRow(rows[len(rows)-1], id, cut))...); err != nil {
		return adapter.Forked{}, err
	}
	forked := a.Start(cut)
	forked.Session, forked.Written = id, []string{path}
	forked.Resume, forked.Typed = append(forked.Resume, "--resume", id), "/resume "+id
	return forked, nil
}

// Start denies edits to the original folder, whose path a model may still come up with.
func (Adapter) Start(cut adapter.Cut) adapter.Forked {
	start := adapter.Forked{Resume: []string{"claude"}, Typed: "/clear"}
	if cut.Here() || strings.HasPrefix(cut.To, cut.From+"/") {
		return start
	}
	var rules []string
	for _, name := range cut.Paths.Names() {
		rules = append(rules, "Edit(/"+strings.Map(inRule, name)+"/**)")
	}
	// With "=", the flag does not take a prompt that follows for one more rule.
	start.Resume = append(start.Resume, "--disallowedTools="+strings.Join(rules, ","))
	start.Notes = []string{"Started with this command, Claude Code refuses edits to the original folder. A shell command can still reach it."}
	return start
}

// inRule has a wildcard stand for a character that a rule would read as syntax.
func inRule(r rune) rune {
	if r < ' ' || strings.ContainsRune(`()[]{}*\`, r) {
		return '?'
	}
	return r
}

// transcriptFolder is where Claude Code keeps the sessions of the fork's folder. It adds a hash
// of its own to a name that it has to shorten, but finds a session by id in any of these folders.
func transcriptFolder(cut adapter.Cut) string {
	const maxName = 200
	if cut.Here() {
		return filepath.Dir(cut.Transcript)
	}
	name := utf16.Encode([]rune(cut.To))
	for i, c := range name {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			name[i] = '-'
		}
	}
	return filepath.Join(filepath.Dir(filepath.Dir(cut.Transcript)), string(utf16.Decode(name[:min(len(name), maxName)])))
}

// copyFor writes the row for another session. Thinking is signed, so it keeps its bytes and its old paths.
func (r *row) copyFor(session string, paths *adapter.Mover) []byte {
	return editObject(r.line, func(key string, value []byte) []byte {
		switch {
		case key == "sessionId":
			return timeline.EncodeInput(session)
		case key == "parentUuid":
			return timeline.EncodeInput(r.Parent)
		case key != "message" || len(r.blocks) == 0:
			return paths.JSON(value)
		}
		return editObject(value, func(key string, value []byte) []byte {
			if key != "content" {
				return value
			}
			list := []byte{'['}
			for _, b := range r.blocks {
				if b.Type != "thinking" && b.Type != "redacted_thinking" {
					b.raw = paths.JSON(b.raw)
				}
				list = append(append(list, b.raw...), ',')
			}
			return slices.Replace(list, len(list)-1, len(list), ']')
		})
	})
}

// noteRow is a message that the model reads and the screen does not show.
// As the newest row, it also says which branch of the transcript goes on.
func noteRow(last *row, session string, cut adapter.Cut) []byte {
	text := "<system-reminder>\n" + strings.ReplaceAll(cut.Note, "<", `\x3c`) + "\n</system-reminder>"
	return timeline.EncodeInput(struct {
		Parent    string            `json:"parentUuid"`
		Sidechain bool              `json:"isSidechain"`
		Type      string            `json:"type"`
		Message   map[string]string `json:"message"`
		Meta      bool              `json:"isMeta"`
		ID        string            `json:"uuid"`
		Time      string            `json:"timestamp"`
		Cwd       string            `json:"cwd"`
		Session   string            `json:"sessionId"`
	}{
		last.ID, false, "user", map[string]string{"role": "user", "content": text}, true,
		adapter.NewUUID(), time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), cut.To, session,
	})
}
