package main

import (
	"strings"

	"timemachine/internal/engine/settings"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
	"timemachine/internal/ui/term"
)

// frameCommand gives the plugin's mod all that it keeps on the screen.
type frameCommand struct {
	Rows int `help:"The pane's height; 0 when it is closed."`
}

type frame struct {
	Status string   `json:"status"`
	Pane   [][]span `json:"pane"`
}

// span is a piece of a line, with the properties of the host's Text element,
// which takes no escape sequences.
type span struct {
	Text  string `json:"children"`
	Color string `json:"color,omitempty"`
	Bold  bool   `json:"bold,omitempty"`
	Dim   bool   `json:"dimColor,omitempty"`
}

func (c *frameCommand) Run(env *cli.Env) error {
	status, err := statusLine(env)
	if err != nil {
		return err
	}
	f := frame{Status: status, Pane: [][]span{}}
	if c.Rows > 0 {
		_, h, err := current(env, settings.Load())
		if err != nil {
			return err
		}
		lines, err := latest(h, logview.Filter{}, 0, c.Rows, logview.Style{Paint: term.NewPalette(true), Columns: env.Columns})
		if err != nil {
			return err
		}
		for _, line := range lines {
			f.Pane = append(f.Pane, spans(line))
		}
	}
	return env.PrintJSON(f)
}

// spans reads back the colours of a line of the tree, where each piece has at
// most one and recorded text is escaped.
func spans(line string) []span {
	if line == "" {
		return []span{{Text: " "}} // an empty Text takes no row
	}
	colours := map[string]string{"31": "red", "32": "green", "33": "yellow", "35": "magenta", "36": "cyan"}
	var out []span
	for i, piece := range strings.Split(line, "\x1b[") {
		code := ""
		if i > 0 {
			code, piece, _ = strings.Cut(piece, "m")
		}
		if piece != "" {
			out = append(out, span{Text: piece, Color: colours[code], Bold: code == "1", Dim: code == "2"})
		}
	}
	return out
}
