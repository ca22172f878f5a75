package cli

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	xterm "golang.org/x/term"

	"timemachine/internal/base/fail"
	"timemachine/internal/ui/term"
)

// Globals are the flags of every command. By the time a command runs, Format
// and Color hold one of their three documented values.
type Globals struct {
	Dir     string `short:"C" placeholder:"DIR" help:"Use the project in this folder."`
	Session string `placeholder:"ID" complete:"session" help:"Use this session; a unique prefix will do."`
	JSON    bool   `name:"json" help:"Print JSON."`
	Format  string `placeholder:"FORMAT" complete:"auto|tree|plain" help:"auto, tree (for a person) or plain (for a pipe)."`
	Color   string `type:"color" placeholder:"WHEN" complete:"auto|always|never" help:"auto, always or never."`
	NoColor bool   `hidden:""`
	Width   int    `hidden:""`
	Version bool   `help:"Print the version."`
}

// globals lets Main reach the Globals inside any grammar.
func (g *Globals) globals() *Globals { return g }

const defaultColumns = 100

var (
	formats    = []string{"auto", "tree", "plain", "tsv", "json"}
	colorModes = []string{"auto", "always", "never"}
)

// configure settles the form of the output from the flags and the environment.
func (e *Env) configure(flags Globals) (err error) {
	e.Globals = flags
	if e.Format, err = choose("--format", e.Format, "TM_FORMAT", formats); err != nil {
		return err
	}
	if e.JSON = e.JSON || e.Format == "json"; e.JSON || e.Format == "tsv" {
		e.Format = "plain"
	}
	e.Tree = e.Format == "tree" || e.Format == "auto" && e.Terminal

	if e.NoColor {
		e.Color = "never"
	}
	if e.Color, err = choose("--color", e.Color, "TM_COLOR", colorModes); err != nil {
		return err
	}
	suits := e.Terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	e.Paint = term.NewPalette(!e.JSON && (e.Color == "always" || e.Color == "auto" && suits))

	terminalWidth, _, _ := xterm.GetSize(int(os.Stdout.Fd())) // 0 without a terminal
	e.Columns = cmp.Or(max(e.Width, 0), envWidth("TM_WIDTH"), envWidth("COLUMNS"), terminalWidth, defaultColumns)
	return nil
}

// choose takes a setting from its flag, else its variable, else the first allowed value.
func choose(flag, value, variable string, allowed []string) (string, error) {
	source := flag
	if value == "" {
		source, value = variable, cmp.Or(os.Getenv(variable), allowed[0])
	}
	if clean := strings.ToLower(strings.TrimSpace(value)); slices.Contains(allowed, clean) {
		return clean, nil
	}
	return "", fail.Usage("%s cannot be %q", source, value).Hint("use one of: %s", strings.Join(allowed, ", "))
}

// envWidth is 0 unless the variable holds a usable width.
func envWidth(variable string) int {
	width, err := strconv.Atoi(os.Getenv(variable))
	if err != nil {
		return 0
	}
	return max(width, 0)
}

func isTerminal(f *os.File) bool { return xterm.IsTerminal(int(f.Fd())) }
