package main

import (
	"timemachine/internal/cli"
	"timemachine/internal/fail"
)

type reportCommand struct{}

func (*reportCommand) Run(*cli.Env) error { return fail.New("report is not built yet") }
