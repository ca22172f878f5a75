//go:build host && !linux

package hosttest

import (
	"errors"
	"syscall"
)

var errNoNamespaces = errors.New("the host tests need Linux, whose network namespaces keep Claude Code offline")

func offline() (*syscall.SysProcAttr, error) { return nil, errNoNamespaces }

func raiseLoopback() error { return errNoNamespaces }
