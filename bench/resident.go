//go:build bench

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"timemachine/bench/try"
	"timemachine/internal/agent/relay"
	"timemachine/internal/engine/watch"
)

// resident returns the project once its resident recorder runs.
func (b *bench) resident(t tree) *project { return b.project(t, true).awaitResident() }

func (p *project) awaitResident() *project {
	for range 50 {
		if p.look(); p.watcher().Running {
			p.look()
			return p
		}
		time.Sleep(100 * time.Millisecond)
	}
	try.Do(fmt.Errorf("no resident recorder started in %s: %s", p.Project, p.watcher()))
	return nil
}

func (p *project) watcher() watch.State {
	var status struct{ Watcher watch.State }
	try.Do(json.Unmarshal([]byte(p.tm("status", "--json").out), &status))
	return status.Watcher
}

// connected makes a side's events go straight to the resident recorder, as those of a long-lived client do.
func (p *project) connected(side func() time.Duration) func() time.Duration {
	return func() time.Duration {
		p.direct = true
		defer func() { p.direct = false }()
		return side()
	}
}

func (p *project) send(payload []byte) time.Duration {
	e := relay.Event{Env: p.prepare("tm-hook").Env, Dir: p.Project, Payload: bytes.NewReader(payload)}
	start := time.Now()
	try.Get(relay.Send(e))
	return time.Since(start)
}

// mustBeResident returns a check that the resident recorders took every event since.
// A client falls back to tm-record without a word, and the timeline would look the same.
func mustBeResident(projects ...*project) (check func()) {
	missed := func() (n int) {
		for _, p := range projects {
			n += p.events - p.watcher().Events
		}
		return n
	}
	before := missed()
	return func() {
		if n := missed() - before; n != 0 {
			try.Do(fmt.Errorf("%d events did not go through the resident recorder", n))
		}
	}
}

func residentEdit(b *bench) {
	var ends []func() time.Duration
	for _, t := range b.among(small, medium, large) {
		p := b.resident(t)
		check := mustBeResident(p)
		times := interleave(b.rounds, p.connected(p.ownEdit), b.warmRecipe(t).edit, p.ownEdit)
		check()
		faster(fmt.Sprint("One edit, resident recorder, ", t), times)
		faster(fmt.Sprint("One edit, thin client, ", t), []float64{times[2], times[1]})
		if t.name != medium {
			ends = slices.Insert(ends, 0, p.connected(p.edit))
		}
	}
	if len(ends) == 2 {
		level("Growth, smallest tree to largest", "smallest", interleave(quick*b.rounds, ends...))
	}
}

func commandByClient(b *bench) {
	for _, t := range b.among(medium) {
		recipe := b.warmRecipe(t)
		for _, source := range []string{"inotify", "Watchman", "scan"} {
			measure := fmt.Sprintf("One command, thin client, %s, %s", source, t)
			// Watchman needs the store below the same top-level folder as the project.
			p, setting := b.projectIn(b.cache, t, true), strings.ToLower(source)
			p.env = []string{"TM_WATCH_WITH=" + setting}
			if state := p.awaitResident().watcher(); state.Source == setting || source == "scan" && state.Method == watch.ByScan {
				check := mustBeResident(p)
				times := interleave(b.rounds, p.ownCommand, recipe.edit)
				check()
				faster(measure, times)
			} else {
				row(measure, "not available: "+state.String(), "", "")
			}
			p.Close()
		}
	}
}

// residentMemory plays a long session: of four calls, two read, one edits, and one is a command.
func residentMemory(b *bench) {
	const callsPerTurn = 500
	for _, t := range b.among(large) {
		p := b.resident(t)
		stop, check := p.startServers(), mustBeResident(p)
		var sizes []int64
		for range 2 {
			p.direct = true
			for i := range b.calls / 2 {
				if i%callsPerTurn == 0 {
					p.hook("Stop", nil)
					p.hook("UserPromptSubmit", fields{"prompt": "Go on."})
				}
				[]func() time.Duration{p.read, p.edit, p.read, p.command}[i%4]()
			}
			p.direct = false
			sizes = append(sizes, p.residentSize())
		}
		stop()
		check()
		row(fmt.Sprintf("Memory of all our processes after %s calls, %s", thousands(b.calls), t), mb(sizes[1]),
			"half way: "+mb(sizes[0]), fmt.Sprintf("%+.0f MB", float64(sizes[1]-sizes[0])/1e6))
	}
}

// startServers starts what the plugin keeps running beside the resident recorder.
func (p *project) startServers() (stop func()) {
	cmd := p.prepare("tm-mcp")
	in := try.Get(cmd.StdinPipe())
	try.Do(cmd.Start())
	return func() {
		in.Close()
		_ = cmd.Wait() // its status says nothing of its memory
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
