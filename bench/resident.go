//go:build bench

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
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
	if p.post != nil {
		return p.post(payload)
	}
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
