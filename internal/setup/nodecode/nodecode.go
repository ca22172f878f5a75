// Package nodecode describes the set-up of Nodecode, and holds the cell that it loads.
package nodecode

import (
	_ "embed"
	"path/filepath"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/base/disk"
	"timemachine/internal/setup/hookup"
)

var (
	//go:embed cell/nodecode-time-machine.asd
	system string
	//go:embed cell/programs.lisp
	programs string
	//go:embed cell/record.lisp
	record string
	//go:embed cell/cell.lisp
	cell string
)

// Agent is Nodecode. It loads each folder in cells, so its config needs no edit.
var Agent = &hookup.Agent{
	Name: "nodecode", Title: "Nodecode", Commands: []string{"nodecode"},
	Folder: func(home string) string { return hookup.FolderFrom("NODECODE_HOME", filepath.Join(home, ".nodecode")) },
	Plan:   plan, Notices: notices, Sample: sample,
	Next: "Start Nodecode again, let it work, then type /tm or /chronos.",
}

func plan(p hookup.Place) hookup.Plan {
	const folder = "cells/nodecode-time-machine/"
	return hookup.Plan{Files: []hookup.File{
		{Name: folder + "programs.txt", Content: p.Bin + "\n"},
		{Name: folder + "programs.lisp", Content: programs},
		{Name: folder + "record.lisp", Content: record},
		{Name: folder + "cell.lisp", Content: cell},
		{Name: folder + "nodecode-time-machine.asd", Content: system},
	}}
}

func notices(p hookup.Place) (found []hookup.Notice) {
	var config struct{ Chronos struct{ Enabled *bool } }
	if file := p.Path("config.jsonc"); hookup.Read(file, &config) == nil && config.Chronos.Enabled != nil && !*config.Chronos.Enabled {
		found = append(found, hookup.Notice{
			Code: "cell_off", Stops: true, Files: []string{file}, Message: "Time Machine's cell is turned off in Nodecode",
			Hint: `remove "enabled": false from the chronos section of ` + file,
		})
	}
	if disk.IsFolder(p.Path("cells/nodecode-chronos")) {
		found = append(found, hookup.Notice{
			Code: "other_chronos", Message: "the cell nodecode-chronos has the same tools, command and section",
			Hint: "turn it off in /cells",
		})
	}
	return found
}

func sample(project, file string) (before, after []string) {
	payload := func(name string) []string {
		return []string{string(adapter.Encode(map[string]any{
			"cell_event": name, "session": "doctor", "folder": project, "turn": "1", "call": "1", "tool": "eval",
			"arguments": map[string]any{"form": `(write-file ($ "path") "")`, "strings": map[string]string{"path": file}},
		}))}
	}
	return payload("before"), payload("after")
}
