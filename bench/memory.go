//go:build bench

package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"timemachine/bench/try"
)

// residentMemory plays a long session: of four calls, two read, one edits, and one is a command.
func residentMemory(b *bench) {
	const callsPerTurn = 500
	for _, t := range b.among(large) {
		p := b.resident(t)
		first, stopServer, stopRelay := p.watcher(), p.startServer(), p.startRelay()
		var sizes []int64
		for range 2 {
			for i := range b.calls / 2 {
				if i%callsPerTurn == 0 {
					p.hook("Stop", nil)
					p.hook("UserPromptSubmit", fields{"prompt": "Go on."})
				}
				p.connected([]func() time.Duration{p.read, p.edit, p.read, p.command}[i%4])()
			}
			sizes = append(sizes, p.residentSize())
		}
		stopRelay()
		stopServer()
		// An event that meets a turn's last snapshot may go by process, so a few are missing.
		if last := p.watcher(); last.PID != first.PID || last.Events-first.Events < b.calls {
			try.Do(fmt.Errorf("one resident recorder did not take the calls: it was %+v, and is %+v", first, last))
		}
		row(fmt.Sprintf("Memory of all our processes after %s calls, %s", thousands(b.calls), t), mb(sizes[1]),
			"half way: "+mb(sizes[0]), fmt.Sprintf("%+.0f MB", float64(sizes[1]-sizes[0])/1e6))
	}
}

// startServer starts the MCP server, which the plugin keeps running though no event passes through it.
func (p *project) startServer() (stop func()) {
	cmd := p.prepare("tm-mcp")
	in := try.Get(cmd.StdinPipe())
	try.Do(cmd.Start())
	return func() {
		in.Close()
		try.Do(cmd.Wait())
	}
}

// startRelay has direct events take the way that Claude Code's do.
func (p *project) startRelay() (stop func()) {
	cmd := p.prepare("tm-mcp", "relay")
	out := bufio.NewReader(try.Get(cmd.StdoutPipe()))
	try.Do(cmd.Start())
	socket := strings.TrimPrefix(strings.TrimSpace(try.Get(out.ReadString('\n'))), "listening on ")
	client := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
	p.post = func(payload []byte) time.Duration {
		start := time.Now()
		response, err := client.Post(fmt.Sprintf("http://relay/event-%d/%d", p.events, start.UnixMilli()), "application/json", bytes.NewReader(payload))
		try.Do(err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			try.Do(fmt.Errorf("the relay answered an event with %s", response.Status))
		}
		return time.Since(start)
	}
	return func() {
		p.post = nil
		try.Do(cmd.Process.Signal(os.Interrupt))
		try.Do(cmd.Wait())
	}
}

// residentSize adds up the processes that run with the project's home folder.
func (p *project) residentSize() (total int64) {
	for _, pid := range p.Running() {
		kib, _ := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output() // it may just have ended
		n, _ := strconv.ParseInt(strings.TrimSpace(string(kib)), 10, 64)
		total += n << 10
	}
	if total == 0 {
		try.Do(fmt.Errorf("no process of %s could be measured", p.Project))
	}
	return total
}
