//go:build bench

// Command blame records sessions with planted faults and with real regressions,
// and prints how often tm why finds them: two tables of docs/dev/performance.md.
//
// Each stage is kept in the cache, and deleting its file does it again:
//
//	PROJECT/source/       the project as published
//	PROJECT/pool.json     edits that its tests catch, and edits that they survive
//	PROJECT/cases.json    the cases drawn from the pool
//	PROJECT/N/case.json   case N as recorded, beside its home/ and project/
//	REGRESSION/replay/    a real regression as recorded
//	REGRESSION/bisect.json  git's answer, written once the labels are confirmed
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"

	"timemachine/bench/try"
)

// bench is one run.
type bench struct {
	bin, cache       string
	again            bool // record the cases even if they are recorded
	prepare, verbose bool
	goEnv            []string
}

func main() { try.Main("bench-blame", run) }

func run() {
	b := &bench{}
	only := flag.String("only", "", "one set (tuning, held-out or real) or one project")
	flag.BoolVar(&b.verbose, "v", false, "list each case, with its culprit's place")
	flag.BoolVar(&b.prepare, "prepare", false, "find and record the cases, but do not score them")
	proofs := flag.Int("prove", 0, "instead of ranking, prove this many cases of each project with tm why --prove")
	flag.BoolVar(&b.again, "record", false, "record the cases again, as after a change to the recorder")
	flag.StringVar(&b.bin, "bin", "bin", "the folder of built programs")
	flag.StringVar(&b.cache, "cache", ".cache/blame", "where projects and cases are kept between runs")
	flag.Parse()
	chosen, past, err := choose(*only)
	try.Do(err)

	try.Do(os.MkdirAll(b.cache, 0o755))
	b.bin, b.cache, b.goEnv = try.Resolve(b.bin), try.Resolve(b.cache), goEnv()
	if *proofs > 0 {
		try.Do(b.proveAll(chosen, *proofs))
		return
	}
	var scores []score
	for _, p := range chosen {
		b.fetch(p)
		for i, c := range b.cases(p) {
			r := b.record(p, i+1, c)
			if b.prepare {
				continue
			}
			s := b.score(p, r)
			if scores = append(scores, s); b.verbose {
				fmt.Println(s)
			}
		}
	}
	if len(scores) > 0 {
		fmt.Print(table(scores))
	}
	if len(past) > 0 {
		try.Do(b.replayAll(past))
	}
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// cached returns the value kept at path, and finds it first if there is none.
func cached[T any](path string, find func() T) (value T) {
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		try.Do(err)
		try.Do(json.Unmarshal(data, &value))
		return value
	}
	value = find()
	try.Do(os.WriteFile(path+".new", try.Get(json.MarshalIndent(value, "", " ")), 0o644))
	try.Do(os.Rename(path+".new", path))
	return value
}
