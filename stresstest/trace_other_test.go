//go:build !(linux && amd64)

package stresstest

import "os/exec"

func (p *project) trace(*exec.Cmd, fault, int) (o outcome, calls []string) {
	p.Skip("faults are injected with ptrace, on linux/amd64 only")
	return o, nil
}

func (p *project) observe(cmd *exec.Cmd, _ func(call, open string)) outcome {
	o, _ := p.trace(cmd, kill, 0)
	return o
}
