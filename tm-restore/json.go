package main

import (
	"errors"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/restore"
)

type outcomeJSON struct {
	// Status is preview, done, unchanged, refused or unfinished.
	Status      string               `json:"status"`
	Session     string               `json:"session"`
	To          string               `json:"to,omitempty"`
	Branch      string               `json:"branch,omitempty"`
	Reverts     []string             `json:"reverts,omitempty"`
	Picks       []string             `json:"picks,omitempty"`
	Fork        *timeline.PickedFork `json:"fork,omitempty"`
	Step        int                  `json:"step,omitempty"`
	Safety      string               `json:"safety,omitempty"`
	Files       []fileJSON           `json:"files"`
	Folders     []folderJSON         `json:"folders,omitempty"`
	Kept        []timeline.Skip      `json:"kept,omitempty"`
	Obstacles   []timeline.Skip      `json:"obstacles,omitempty"`
	Warnings    []timeline.Skip      `json:"warnings,omitempty"`
	Dropped     []workJSON           `json:"dropped,omitempty"`
	SetAside    []workJSON           `json:"set_aside,omitempty"`
	Approximate []string             `json:"approximate,omitempty"`
	Head        *headJSON            `json:"head_moved,omitempty"`
	Git         *gitJSON             `json:"git,omitempty"`
	PassedOver  []int                `json:"passed_over,omitempty"`
	Rescued     []timeline.Path      `json:"rescued,omitempty"`
	Leftovers   []timeline.Path      `json:"leftovers,omitempty"`
	Lost        []lostJSON           `json:"lost,omitempty"`
	// Command applies a preview, or takes back what was done.
	Command string `json:"command,omitempty"`
}

type fileJSON struct {
	timeline.Path
	Change  string `json:"change"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary,omitempty"`
	Ignored bool   `json:"ignored,omitempty"`
}

type folderJSON struct {
	timeline.Path
	Change string        `json:"change"`
	Perm   snapshot.Perm `json:"perm,omitempty"`
}

type workJSON struct {
	Owner   restore.Owner   `json:"owner"`
	Session string          `json:"session,omitempty"`
	Steps   []string        `json:"steps,omitempty"`
	Files   []timeline.Path `json:"files"`
}

type headJSON struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (r *report) printJSON(result *restore.Result, failure error) error {
	out := outcomeJSON{
		Session: result.Step.Session, To: result.Step.Restore.To, Files: []fileJSON{}, Lost: r.lostJSON(),
		Branch: result.Step.Branch, Reverts: result.Step.Restore.Reverts, Picks: result.Step.Restore.Picks, Fork: result.Step.Restore.Fork,
		Kept: notesJSON(result.Kept), Obstacles: notesJSON(result.Obstacles), Warnings: notesJSON(result.Warnings),
		Dropped: worksJSON(result.Dropped), SetAside: worksJSON(r.setAside),
		Approximate: r.approximate(result), Rescued: pathsJSON(result.Rescued), Leftovers: pathsJSON(result.Leftovers),
	}
	switch _, incomplete := errors.AsType[*restore.IncompleteError](failure); {
	case incomplete:
		out.Status = "unfinished"
	case failure != nil:
		out.Status = "refused"
	case result.Recorded:
		out.Status, out.Step, out.Safety, out.Command = "done", result.Step.N, result.Step.Restore.Safety.String(), r.undoCommand(out.Session)
	case r.yes:
		out.Status = "unchanged"
	default:
		out.Status, out.Command = "preview", r.command(r.session, pathsOf(result.Obstacles))
	}
	for i, s := range r.stats(result) {
		out.Files = append(out.Files, fileJSON{timeline.NewPath(s.Path), s.Letter(), s.Added, s.Removed, s.Binary, result.Files[i].Private})
	}
	for _, f := range result.Folders {
		if letter := folderLetter(f); letter != "" {
			out.Folders = append(out.Folders, folderJSON{timeline.NewPath(string(f.Path)), letter, snapshot.Perm(f.New.Perm)})
		}
	}
	if result.HeadMoved() {
		out.Head = &headJSON{result.HeadThen, result.HeadNow}
	}
	if out.Git = r.gitJSON(result.HeadNow); r.outcome != nil {
		out.PassedOver = r.outcome.PassedOver
	}
	if out.Git != nil {
		if from, to, moved := gitrepo.Span(out.Git.Moves); moved && from != to {
			out.Head = &headJSON{from, to}
		}
	}
	return r.env.PrintJSON(out)
}

func worksJSON(works []restore.Work) []workJSON {
	var list []workJSON
	for _, work := range works {
		list = append(list, workJSON{work.Owner, work.Session, work.Steps, pathsJSON(work.Paths)})
	}
	return list
}

func notesJSON(notes []plan.Note) []timeline.Skip {
	var list []timeline.Skip
	for _, note := range notes {
		list = append(list, timeline.Skip{Path: timeline.NewPath(note.Path), Reason: note.Reason})
	}
	return list
}

func pathsJSON(paths []string) []timeline.Path {
	var list []timeline.Path
	for _, path := range paths {
		list = append(list, timeline.NewPath(path))
	}
	return list
}
