package timeline

import (
	"bytes"
	"sync/atomic"
)

// decoded is a state that nobody has used yet, and the bytes that it came from.
type decoded struct {
	saved []byte
	state *State
}

// ahead is what a resident recorder decodes while no call waits for it. It is of
// use only to a reader that finds the same bytes, so it can never be out of date.
var ahead atomic.Pointer[decoded]

func decodeAhead(saved []byte) { ahead.Store(&decoded{saved, decodeState(saved)}) }

// takeDecoded is decodeState, unless that has been done ahead.
func takeDecoded(saved []byte) *State {
	if d := ahead.Swap(nil); d != nil && bytes.Equal(d.saved, saved) {
		return d.state
	}
	return decodeState(saved)
}
