// Command tm-mcp offers the checkpoints to a model over MCP, and to a person as tm chronos.
package main

import "timemachine/internal/ui/cli"

func main() {
	cli.Main("tm-mcp", &struct {
		cli.Globals
		Mcp     mcpCommand     `cmd:""`
		Chronos chronosCommand `cmd:""`
	}{})
}
