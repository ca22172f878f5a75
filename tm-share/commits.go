package main

import (
	"timemachine/internal/base/fail"
	"timemachine/internal/ui/cli"
)

type commitsCommand struct{}

func (c *commitsCommand) Run(*cli.Env) error { return fail.New("this build cannot make commits") }
