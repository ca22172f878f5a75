package main

import (
	"timemachine/internal/cli"
	"timemachine/internal/fail"
)

type uninstallCommand struct{}

func (*uninstallCommand) Run(*cli.Env) error { return fail.New("uninstall is not built yet") }
