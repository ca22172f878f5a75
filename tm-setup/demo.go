package main

import (
	"timemachine/internal/cli"
	"timemachine/internal/fail"
)

type demoCommand struct{}

func (*demoCommand) Run(*cli.Env) error { return fail.New("demo is not built yet") }
