package opencode

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"timemachine/internal/session/timeline"
)

// Reader is the program that reads OpenCode's conversations, which are in one SQLite database.
// A library for that would add megabytes to every hook's program.
const Reader = "sqlite3"

const (
	queryLimit = 5 * time.Second
	// promptLead is how long before its hook a prompt's message may have been made: attached files are read in between.
	promptLead = 10 * time.Minute
)

// database is where OpenCode keeps its conversations, by the environment that it gave to this process.
func database() string {
	file := cmp.Or(os.Getenv("OPENCODE_DB"), "opencode.db")
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(os.Getenv("HOME"), ".local", "share")), "opencode", file)
}

// Prompts returns those prompts of the turns that the database holds, by hash. Nothing else in it is believed.
func (Adapter) Prompts(transcript string, turns []timeline.Turn) map[string]string {
	found, wanted := map[string]string{}, map[string]bool{}
	first, last := time.Now(), time.Time{}
	for _, turn := range turns {
		wanted[turn.Prompt.Hash] = true
		if turn.Time.Before(first) {
			first = turn.Time
		}
		if turn.Time.After(last) {
			last = turn.Time
		}
	}
	which := fmt.Sprintf(`SELECT id FROM message WHERE time_created BETWEEN %d AND %d AND json_extract(data, '$.role') = 'user'`,
		first.Add(-promptLead).UnixMilli(), last.Add(time.Second).UnixMilli())
	for _, parts := range messages(transcript, which) {
		text := typed(parts)
		if hash := timeline.Hash([]byte(text)); wanted[hash] {
			found[hash] = text
		}
	}
	return found
}

// Inputs returns the inputs of the calls in the step's message.
func (Adapter) Inputs(transcript string, step *timeline.Step) (inputs []json.RawMessage) {
	for _, part := range messageOf(transcript, step) {
		if part.State.Input != nil {
			inputs = append(inputs, part.State.Input)
		}
	}
	return inputs
}

// Results returns the results of the calls in the step's message.
func (Adapter) Results(transcript string, step *timeline.Step) (results []string) {
	for _, part := range messageOf(transcript, step) {
		results = append(results, part.State.Output)
	}
	return results
}

func messageOf(database string, step *timeline.Step) []part {
	return messages(database, fmt.Sprintf("CAST(x'%x' AS TEXT)", step.MessageID))[step.MessageID]
}

// messages returns the parts of each message whose id the SQL gives. What cannot be read has none.
func messages(database, ids string) map[string][]part {
	if info, err := os.Stat(database); err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(database) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), queryLimit)
	defer cancel()
	query := `SELECT json_set(data, '$.messageID', message_id) FROM part WHERE message_id IN (` + ids + `) ORDER BY id`
	rows, _ := exec.CommandContext(ctx, Reader, "-readonly", "-batch", "-init", os.DevNull, "-cmd", ".timeout 1000", database, query).Output()
	found := map[string][]part{}
	for row := range bytes.Lines(rows) {
		var p part
		if json.Unmarshal(row, &p) == nil {
			found[p.MessageID] = append(found[p.MessageID], p)
		}
	}
	return found
}
