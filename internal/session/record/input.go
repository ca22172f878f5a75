package record

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/secret"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// How much of a call's description is kept, in bytes.
const (
	maxField  = 4 << 10
	maxTarget = 300
	maxName   = 200
)

// newCall makes an open call. Nothing unmasked stays in it but the paths of the files that it edits.
func (r *Recorder) newCall(c event.Call, cwd, agent string) timeline.Call {
	call := timeline.Call{Writes: c.Writes(), Expands: c.Expands}
	step := &call.Step
	step.Kind, step.Tool, step.Agent = timeline.Tool, head(c.Tool, maxName), head(agent, maxName)
	step.CallID, step.MessageID, step.Cwd = callID(c), head(c.Message, maxName), r.relative(cwd)
	step.Action, step.Command, step.Shell = c.Action, head(c.Command, maxField), words.Cut(c.Shell, maxTarget)
	if input, canonical := timeline.DecodeInput(c.Input); input != nil {
		input, step.Lossy = secret.MaskJSON(input)
		step.Input, step.InputHash, step.InputLen = timeline.EncodeInput(input), timeline.Hash(canonical), len(canonical)
	}
	target := c.Subject
	if filepath.IsAbs(target) && len(target) < maxField && slices.Contains(c.Paths, target) {
		target = cmp.Or(r.relative(store.Resolve(target)), target)
	}
	step.Target = head(strings.TrimSpace(target), maxTarget)
	for _, path := range c.Paths {
		if len(step.Paths) < timeline.MaxListed {
			step.Paths = append(step.Paths, head(path, maxField))
		}
		if c.Action == timeline.Edit && len(path) < maxField {
			if !filepath.IsAbs(path) {
				path = filepath.Join(cwd, path)
			}
			call.Files = append(call.Files, written(path))
		}
	}
	widenForFolders(&call)
	if c.Action == timeline.Shell && r.Store.Settings.SkipSearchBash && shell.OnlyReads(c.Command) {
		call.Writes = false
	}
	return call
}

// widenForFolders counts an edit that names a folder, before or after it runs, as able to change anything.
func widenForFolders(call *timeline.Call) {
	for _, path := range call.Files {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			call.Step.Action, call.Files = timeline.Other, nil
		}
	}
}

// respell adds the names that an edit's files have now that it ran. The disk, or
// another call, may have given a new file or folder another spelling.
func respell(call *timeline.Call) {
	for _, path := range call.Files {
		if spelled := disk.Spell(path); !slices.Contains(call.Files, spelled) {
			call.Files = append(call.Files, spelled)
		}
	}
}

// written returns the file that a write to path changes. Through a dangling
// symlink, that is the one it makes.
func written(path string) string {
	const maxLinks = 8
	for range maxLinks {
		path = store.Resolve(path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = filepath.Join(filepath.Dir(path), target); filepath.IsAbs(target) {
			path = target
		}
	}
	return path
}

// callID pairs the events of a call that has no id by what it asks for.
func callID(c event.Call) string {
	if c.ID != "" && len(c.ID) <= maxName {
		return c.ID
	}
	_, canonical := timeline.DecodeInput(c.Input)
	return unnamedPrefix + timeline.Hash(append([]byte(c.ID+c.Tool), canonical...))[:16]
}

const unnamedPrefix = "unnamed-"

func (r *Recorder) relative(path string) string {
	if rel, ok := r.Store.Rel(path); ok {
		return rel
	}
	return path
}

// head masks text and then cuts it.
func head(text string, limit int) string {
	kept, _, _ := secret.MaskHead(text, limit)
	return kept
}

// conclude notes how a call ended. Its shell line, if it has one, says whether the result is a secret.
func conclude(call *timeline.Call, line string, o event.Outcome) {
	step := &call.Step
	step.Status, step.Exit, step.DurationMS, step.Task = o.Status, o.Exit, o.DurationMS, head(o.Task, maxName)
	step.Spawned = cmp.Or(head(o.Spawned, maxName), step.Spawned)
	step.Result, step.ResultLen, step.ResultHash = head(o.Text, timeline.MaxResult), len(o.Text), timeline.Hash([]byte(o.Text))
	if slices.ContainsFunc(shell.PrintedVariables(line), secret.IsSecretName) {
		step.Result = words.Cut(secret.MaskLines(step.Result), timeline.MaxResult)
	}
}
