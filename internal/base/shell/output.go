package shell

import (
	"fmt"
	"sync"
)

// keep is how much is held of each end of an output, in bytes.
const keep = 16 << 20

// Output collects merged streams in bounded memory. Of a huge one it keeps the
// start, where errors begin, and the end, where summaries are.
type Output struct {
	mu         sync.Mutex
	head, tail []byte
	dropped    int
}

// Write implements io.Writer.
func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := min(len(p), keep-len(o.head))
	o.head, o.tail = append(o.head, p[:n]...), append(o.tail, p[n:]...)
	if extra := len(o.tail) - keep; extra > keep {
		o.dropped += extra
		o.tail = o.tail[:copy(o.tail, o.tail[extra:])]
	}
	return len(p), nil
}

// String returns the output, with any gap marked as the host marks its own.
func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dropped == 0 {
		return string(o.head) + string(o.tail)
	}
	return fmt.Sprintf("%s\n\n... [%d characters truncated] ...\n\n%s", o.head, o.dropped, o.tail)
}
