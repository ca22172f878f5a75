package main

import (
	"timemachine/internal/cli"
	"timemachine/internal/fail"
)

type doctorCommand struct{}

func (*doctorCommand) Run(*cli.Env) error { return fail.New("doctor is not built yet") }
