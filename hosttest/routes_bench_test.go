//go:build host

package hosttest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// idleServer is an MCP server whose every tool does nothing. It makes a file once it has had as many calls as its argument says.
const idleServer = `
let n = 0
require('readline').createInterface({ input: process.stdin }).on('line', line => {
  const { id, method, params } = JSON.parse(line)
  const result = {
    'initialize': { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'idle', version: '1' } },
    'tools/list': { tools: [] },
    'tools/call': { content: [] },
  }[method] ?? {}
  if (method === 'tools/call' && ++n === Number(process.argv[2])) require('fs').writeFileSync(process.env.HOME + '/served', '')
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }))
})`

// withMod loads a plugin whose mod has that body.
func (h *Host) withMod(body string) {
	dir := filepath.Join(h.root, "idle")
	h.Write(dir+"/.claude-plugin/plugin.json", encode(object{"name": "idle"}))
	h.Write(dir+"/hooks/hooks.json", `{"modules": ["./register.js"]}`)
	h.Write(dir+"/hooks/register.js", "export const register = on => {\n"+body+"\n}\n")
	h.Flags = append(h.Flags, "--plugin-dir", dir)
}

// emptyRoutes is each way by which the host can tell of a call, with a listener that does nothing.
// The benchmark fails if one of them is not heard from as often as it should be.
func emptyRoutes(b *testing.B) []setup {
	listener := func(want int) *httptest.Server {
		var heard atomic.Int64
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			heard.Add(1)
			fmt.Fprint(w, "{}")
		}))
		b.Cleanup(func() {
			if server.Close(); heard.Load() != int64(want) {
				b.Errorf("a listener heard %d events of %d", heard.Load(), want)
			}
		})
		return server
	}
	post := func(h *Host, want int) string {
		server, socket := listener(want), filepath.Join(h.root, "s")
		server.Listener.Close()
		var err error
		server.Listener, err = net.Listen("unix", socket)
		h.check(err)
		server.Start()
		return fmt.Sprintf("await $.http.fetch('http://idle/', { method: 'POST', body: JSON.stringify(e), socketPath: %q })", socket)
	}
	onEach := func(do string) string {
		var body strings.Builder
		for _, event := range []string{"PreToolUse", "PostToolUse", "PostToolBatch"} {
			fmt.Fprintf(&body, "on('classic.%s', async ($, e, next) => { %s; return next(e) })\n", event, do)
		}
		return body.String()
	}
	return []setup{
		{"Three `mcp_tool` hooks", func(h *Host) {
			h.Lend("node")
			h.Write(h.Home+"/idle.js", idleServer)
			h.Flags = append(h.Flags, "--mcp-config", encode(object{"mcpServers": object{
				"idle": object{"command": "node", "args": []string{h.Home + "/idle.js", fmt.Sprint(3 * calls)}},
			}}))
			b.Cleanup(func() { h.Must("test", "-e", h.Home+"/served") })
			h.Configure(hooked(object{"type": "mcp_tool", "server": "idle", "tool": "hook", "input": object{"id": "${tool_use_id}", "in": "${tool_input}"}}))
		}},
		{"Three `http` hooks", func(h *Host) {
			server := listener(3 * calls)
			server.Start()
			h.Configure(hooked(object{"type": "http", "url": server.URL}))
		}},
		{"A mod that passes the three events on", func(h *Host) { h.withMod(onEach("")) }},
		{"A mod that posts each to a socket", func(h *Host) { h.withMod(onEach(post(h, 3*calls))) }},
		{"A mod that passes `tool.call` on", func(h *Host) { h.withMod("on('tool.call', ($, e, next) => next(e))") }},
		{"A mod that posts before and after `tool.call`", func(h *Host) {
			h.withMod(fmt.Sprintf("on('tool.call', async ($, e, next) => { %[1]s; const answer = await next(e); %[1]s; return answer })", post(h, 2*calls)))
		}},
	}
}

// BenchmarkRoute prints what each route costs before any recording is done.
// Three race at a time, so that each host ends within patience.
func BenchmarkRoute(b *testing.B) {
	for routes := range slices.Chunk(emptyRoutes(b), 3) {
		race(b, routes...)
	}
}
