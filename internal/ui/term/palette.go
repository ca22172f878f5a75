package term

import "github.com/fatih/color"

// Palette colours text for one stream. The zero Palette leaves text as it is.
type Palette struct{ on bool }

// NewPalette returns a Palette that colours only if on is set.
func NewPalette(on bool) Palette { return Palette{on: on} }

// Bold stresses s.
func (p Palette) Bold(s string) string { return p.paint(color.Bold, s) }

// Dim plays s down.
func (p Palette) Dim(s string) string { return p.paint(color.Faint, s) }

// Red marks s as failed or removed.
func (p Palette) Red(s string) string { return p.paint(color.FgRed, s) }

// Green marks s as passed or added.
func (p Palette) Green(s string) string { return p.paint(color.FgGreen, s) }

// Yellow marks s as needing attention.
func (p Palette) Yellow(s string) string { return p.paint(color.FgYellow, s) }

// Cyan colours s cyan.
func (p Palette) Cyan(s string) string { return p.paint(color.FgCyan, s) }

// Magenta colours s magenta.
func (p Palette) Magenta(s string) string { return p.paint(color.FgMagenta, s) }

func (p Palette) paint(attribute color.Attribute, s string) string {
	if !p.on || s == "" {
		return s
	}
	c := color.New(attribute)
	c.EnableColor() // the library's own default looks only at stdout
	return c.Sprint(s)
}
