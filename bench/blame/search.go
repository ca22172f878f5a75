//go:build bench

package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"timemachine/bench/try"
	"timemachine/internal/testkit/testkit"
)

const (
	casesEach = 6  // per project
	harmless  = 5  // edits beside the breaking one, each in a file of its own
	enough    = 8  // surviving mutants that end the search
	maxTrials = 40 // mutants tried per project
)

type verdict string

const (
	survived verdict = "survived"
	caught   verdict = "caught"
	unusable verdict = "unusable" // it did not compile, or did not end
)

// trial is a copy of a project in which edits are tried and taken back.
type trial struct {
	*testkit.Scratch
	project project
	env     []string
	source  map[string]string
}

func (b *bench) trial(p project) *trial {
	s := b.checkout(p, "trial")
	t := &trial{Scratch: s, project: p, env: b.env(s), source: b.source(p)}
	// This also fills the build cache, which try's limits leave no time for.
	first := in(s.Project, "sh", "-c", p.command)
	first.Env = t.env
	output(first)
	return t
}

var noVerdict = regexp.MustCompile(`\[(build|setup) failed\]|SyntaxError|signal: |SIGKILL|SIGXCPU|out of memory|cannot allocate|stack overflow`)

// try runs the tests with the edits in place. A mutant may loop for ever, so
// its processor time and memory are limited.
func (t *trial) try(edits ...edit) verdict {
	for _, e := range edits {
		path := filepath.Join(t.Project, e.Path)
		try.Do(os.WriteFile(path, []byte(e.apply(t.source[e.Path])), 0o644))
		defer func() { try.Do(os.WriteFile(path, []byte(t.source[e.Path]), 0o644)) }()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", "ulimit -t 5; ulimit -d 1000000; ulimit -c 0; "+t.project.command)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = t.Project, t.env, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.CombinedOutput()
	switch exit := cmd.ProcessState.ExitCode(); {
	case err == nil:
		return survived
	case exit < 0 || exit > 128 || noVerdict.Match(out):
		return unusable
	}
	return caught
}

// pool holds a project's tried edits, which its cases share.
type pool struct {
	Breaking []edit `json:"breaking"`
	Mutants  []edit `json:"surviving_mutants"`
	Renames  []edit `json:"renames"`
}

// search tries a random mutant of each file in turn, so that no file has most of them.
func (t *trial) search() (found pool) {
	random := t.project.random("search")
	var untried [][]edit
	for _, path := range shuffled(random, slices.Sorted(maps.Keys(t.source))) {
		if edits := mutants(path, t.source[path]); edits != nil {
			untried = append(untried, shuffled(random, edits))
		}
		if edits := renames(path, t.source[path]); edits != nil {
			found.Renames = append(found.Renames, pick(random, edits))
		}
	}
	found.Renames = t.surviving(found.Renames)
	for n := 0; n < maxTrials && len(untried) > 0 && (len(found.Breaking) < casesEach || len(found.Mutants) < enough); n++ {
		e, rest := untried[0][0], untried[0][1:]
		if untried = untried[1:]; len(rest) > 0 {
			untried = append(untried, rest)
		}
		v := t.try(e)
		progress("%s: %s at %s:%d: %s", t.project.short(), e.Kind, e.Path, e.Line, v)
		switch v {
		case caught:
			found.Breaking = append(found.Breaking, e)
		case survived:
			found.Mutants = append(found.Mutants, e)
		}
	}
	return found
}

// surviving sifts edits that nearly all survive, by halves.
func (t *trial) surviving(edits []edit) []edit {
	if len(edits) == 0 || t.try(edits...) == survived {
		return edits
	}
	if len(edits) == 1 {
		return nil
	}
	return slices.Concat(t.surviving(edits[:len(edits)/2]), t.surviving(edits[len(edits)/2:]))
}

// planted is a case: the tests pass with every edit but the culprit, and fail with all.
type planted struct {
	Edits   []edit `json:"edits"`
	Culprit string `json:"culprit"`
}

func (b *bench) cases(p project) []planted {
	return cached(b.path(p, "cases.json"), func() (cases []planted) {
		t := b.trial(p)
		defer os.RemoveAll(t.Work)
		found, random := cached(b.path(p, "pool.json"), t.search), p.random("cases")
		for _, culprit := range found.Breaking {
			others := found.beside(culprit, random)
			if t.try(others...) != survived {
				continue
			}
			if cases = append(cases, planted{shuffled(random, append(others, culprit)), culprit.Path}); len(cases) == casesEach {
				return cases
			}
		}
		try.Do(fmt.Errorf("%s gave only %d of %d cases; its edits are in %s", p.name, len(cases), casesEach, b.path(p, "pool.json")))
		return nil
	})
}

// beside draws the harmless edits for a case. Mutants come first, since they
// look just like the culprit; renames fill the last place and any left over.
func (found pool) beside(culprit edit, random *rand.Rand) (edits []edit) {
	taken := map[string]bool{culprit.Path: true}
	draw := func(from []edit, upTo int) {
		for _, e := range shuffled(random, from) {
			if len(edits) < upTo && !taken[e.Path] {
				edits, taken[e.Path] = append(edits, e), true
			}
		}
	}
	draw(found.Mutants, harmless-1)
	draw(found.Renames, harmless)
	draw(found.Mutants, harmless)
	return edits
}

func shuffled[T any](random *rand.Rand, list []T) []T {
	list = slices.Clone(list)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }
