//go:build !linux

package watch

import (
	"errors"
	"os"
)

const supported = false

func fileAccessStamp() string              { return "" }
func dial(string) (*connection, error)     { return nil, errors.ErrUnsupported }
func listen(string) (*os.File, error)      { return nil, errors.ErrUnsupported }
func accept(*os.File) (*connection, error) { return nil, errors.ErrUnsupported }
