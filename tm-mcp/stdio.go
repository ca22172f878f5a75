package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxLine is the longest message that is read, in bytes.
const maxLine = 16 << 20

// wire stands between the SDK and the client. Left alone, the SDK ends at the
// first line that it cannot read, and drops the answers still due when the input ends.
type wire struct {
	mu   sync.Mutex
	out  io.Writer
	due  map[jsonrpc.ID]bool
	lost error // of the first write that failed
}

func newWire(out io.Writer) *wire { return &wire{out: out, due: map[jsonrpc.ID]bool{}} }

// transport reports the end of in once all answers are out, or patience is.
func (w *wire) transport(in io.Reader, patience time.Duration) mcp.Transport {
	reader, passed := io.Pipe()
	go func() {
		err := w.pass(in, passed)
		for end := time.Now().Add(patience); w.owes() && time.Now().Before(end); {
			time.Sleep(5 * time.Millisecond)
		}
		passed.CloseWithError(err)
	}()
	return &mcp.IOTransport{Reader: reader, Writer: w}
}

// pass copies the lines that are messages, and answers the others itself.
func (w *wire) pass(in io.Reader, to io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\xef\xbb\xbf")))
		var err error
		switch {
		case len(line) == 0:
		case !json.Valid(line):
			err = w.reject(jsonrpc.CodeParseError, "each line must be one JSON-RPC message")
		case line[0] != '[' && !w.expect(line): // a batch is the SDK's to judge
			err = w.reject(jsonrpc.CodeInvalidRequest, "not a JSON-RPC 2.0 message")
		default:
			_, err = fmt.Fprintf(to, "%s\n", line)
		}
		if err != nil {
			return err
		}
	}
	return lines.Err()
}

// expect notes that a request awaits its answer, and reports whether line is a message.
func (w *wire) expect(line []byte) bool {
	message, err := jsonrpc.DecodeMessage(line)
	// A subscription is answered only when it is over.
	if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() && !strings.HasPrefix(r.Method, "subscriptions/") {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.due[r.ID] = true
	}
	return err == nil
}

func (w *wire) reject(code int, why string) error {
	_, err := fmt.Fprintf(w, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why)
	return err
}

func (w *wire) owes() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.due) > 0
}

// Write takes one whole message.
func (w *wire) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	message, _ := jsonrpc.DecodeMessage(line) // a batch or a rejection settles nothing
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(w.due, response.ID)
	}
	n, err := w.out.Write(line)
	w.lost = cmp.Or(w.lost, err)
	return n, err
}

// cause is why the server ended. After a failed write the SDK closes its input,
// and may report that in place of the write.
func (w *wire) cause(reported error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return cmp.Or(w.lost, reported)
}

// Close leaves stdout to the process.
func (*wire) Close() error { return nil }
