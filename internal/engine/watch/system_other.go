//go:build !linux

package watch

import (
	"errors"
	"os"

	"timemachine/internal/engine/scan"
)

const supported = false

func fileAccessStamp() string              { return "" }
func dial(string) (*connection, error)     { return nil, errors.ErrUnsupported }
func listen(string) (*os.File, error)      { return nil, errors.ErrUnsupported }
func accept(*os.File) (*connection, error) { return nil, errors.ErrUnsupported }

// notifier reports nothing here, and no watcher gets as far as making one.
type notifier struct{ notifierStatus }

func newNotifier(string, int) *notifier { return &notifier{} }
func (*notifier) Watch(int) int         { return 0 }
func (*notifier) Unwatch(int)           {}
func (*notifier) drain(*scan.Follower)  {}
func (*notifier) close()                {}
