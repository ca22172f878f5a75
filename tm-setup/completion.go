package main

import (
	"timemachine/internal/cli"
	"timemachine/internal/fail"
)

type completionCommand struct{}

func (*completionCommand) Run(*cli.Env) error { return fail.New("completion is not built yet") }
