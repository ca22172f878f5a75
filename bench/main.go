//go:build bench

// Command bench times the built programs beside the usual
// git recipe, and prints the table of docs/dev/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"timemachine/bench/try"
)

// measure is a group of the table's rows.
type measure struct {
	name string
	run  func(*bench)
}

var measures = []measure{
	{"edit", residentEdit}, {"command", commandByClient}, {"read", readOnlyCall}, {"shapes", shapes}, {"memory", residentMemory},
	{"scan", editScanned}, {"first", firstSnapshot}, {"baseline", laterBaseline},
	{"long", longSession}, {"restore", restoreOne}, {"peak", commandMemory},
	{"edits", manyEdits}, {"full", fullStore}, {"ignored", ignoredFiles},
	{"sessions", acrossSessions}, {"upkeep", upkeep}, {"fork", forking}, {"push", pushing},
}

// bench is one run.
type bench struct {
	bin, cache string
	work       string // removed at the end
	rounds     int
	sessions   int // of the longest history
	steps      int // in each of them
	calls      int // before memory is measured
	trees      []string
	open       map[string]*project
}

func main() { try.Main("bench", run) }

func run() {
	var names []string
	for _, m := range measures {
		names = append(names, m.name)
	}
	b := &bench{open: map[string]*project{}}
	rows := flag.String("rows", strings.Join(names, ","), "the measures to take")
	trees := flag.String("trees", strings.Join(treeNames, ","), "the trees to take them on")
	flag.StringVar(&b.bin, "bin", "bin", "the folder of built programs")
	flag.StringVar(&b.cache, "cache", ".cache/bench", "where the trees are kept between runs")
	flag.IntVar(&b.rounds, "rounds", 9, "rounds of the slow measures; quick ones take a multiple")
	flag.IntVar(&b.sessions, "sessions", 100, "sessions in the longest history")
	flag.IntVar(&b.steps, "steps", 500, "steps in each of them")
	flag.IntVar(&b.calls, "calls", 10_000, "calls before the resident memory is measured")
	flag.Parse()
	if b.sessions < 2 || b.steps < stepsPerTurn {
		try.Do(fmt.Errorf("-sessions must be 2 or more, and -steps %d or more", stepsPerTurn))
	}
	if b.rounds < 1 || b.calls < 2 {
		try.Do(errors.New("-rounds must be 1 or more, and -calls 2 or more"))
	}
	chosen := try.Get(choose("row", *rows, names))
	b.trees = try.Get(choose("tree", *trees, treeNames))

	try.Do(os.MkdirAll(b.cache, 0o755))
	b.bin, b.cache = try.Resolve(b.bin), try.Resolve(b.cache)
	b.work = try.Resolve(try.Get(os.MkdirTemp("", "tm-bench-")))
	defer b.close()
	fmt.Println("| Measure | Time Machine | Beside | Result |\n|---|---|---|---|")
	for _, m := range measures {
		if slices.Contains(chosen, m.name) {
			m.run(b)
		}
	}
}

func choose(what, list string, known []string) ([]string, error) {
	chosen := strings.Split(list, ",")
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no %s %q; choose from %s", what, name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// among returns those of a measure's trees that were asked for.
func (b *bench) among(names ...string) (trees []tree) {
	for _, name := range names {
		if slices.Contains(b.trees, name) {
			trees = append(trees, b.tree(name))
		}
	}
	return trees
}

func (b *bench) close() {
	for _, p := range b.open {
		p.Close()
		_ = os.RemoveAll(p.Work)
	}
	_ = os.RemoveAll(b.work)
}
