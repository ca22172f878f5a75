//go:build bench

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"timemachine/bench/try"
	"timemachine/internal/testkit/testkit"
)

const (
	golang     = "Go"
	javascript = "JavaScript"
)

// replayed is the set of real regressions.
const replayed = "real"

// project is a published package that ships its tests.
type project struct {
	set, language string
	name, version string
	folder        string            // in the cache, if not the last part of the name
	command       string            // runs the tests
	sources       string            // matches the files that may be edited
	needs         []string          // npm packages that only the tests use
	add           map[string]string // files that the package lacks
}

// The sets were fixed before any case was scored. Look only at the tuning set
// while changing the ranking.
var projects = []project{
	{set: "tuning", language: golang, name: "github.com/dustin/go-humanize", version: "v1.0.1", command: "go test ./...", sources: `\.go$`},
	{set: "tuning", language: javascript, name: "hpack.js", version: "2.1.6", command: "node_modules/.bin/mocha test/*-test.js",
		sources: `^lib/.*\.js$`, needs: []string{"mocha@10.8.2"}},
	{set: "tuning", language: golang, name: "github.com/gobwas/glob", version: "v0.2.3", command: "go test ./...", sources: `^(glob|(compiler|match|syntax|util)/.*)\.go$`,
		add: map[string]string{"go.mod": "module github.com/gobwas/glob\n\ngo 1.12\n"}},
	{set: "tuning", language: javascript, name: "pino-pretty", version: "13.1.1", command: "node --test all.test.js",
		sources: `^lib/.*\.js$`, needs: []string{"pino@9.7.0", "@jsumners/assert-match@1.0.0"}, add: inOneProcess("lib", "build-safe-sonic-boom")},

	{set: "held-out", language: golang, name: "github.com/spf13/pflag", version: "v1.0.5", command: "go test ./...", sources: `\.go$`},
	{set: "held-out", language: javascript, name: "jsonpath", version: "1.1.1", command: "node_modules/.bin/mocha -u tdd test",
		sources: `^lib/.*\.js$`, needs: []string{"mocha@10.8.2"}},
	{set: "held-out", language: golang, name: "github.com/hashicorp/hcl", version: "v1.0.0", command: "go test . ./hcl/parser ./hcl/scanner ./hcl/strconv ./json/...",
		sources: `^(\w+|hcl/(ast|parser|scanner|strconv|token)/\w+|json/.*)\.go$`},
	{set: "tuning", language: javascript, name: "find-my-way", version: "9.3.0", command: "node --test all.test.js",
		sources: `^(index|lib/.*)\.js$`, needs: []string{"proxyquire@2.1.3", "rfdc@1.4.1"}, add: inOneProcess("test", "server|for-in-loop")},
}

// inOneProcess loads the test files under dir from one, since node would start
// a process for each. Those left out open sockets or files, or disturb the rest.
func inOneProcess(dir, except string) map[string]string {
	return map[string]string{"all.test.js": fmt.Sprintf(`for (const name of require('node:fs').readdirSync('%[1]s', { recursive: true }).sort()) {
  if (name.endsWith('.test.js') && !/(%[2]s).test.js$/.test(name)) require('./%[1]s/' + name)
}
`, dir, except)}
}

func (p project) short() string { return cmp.Or(p.folder, filepath.Base(p.name)) }

// random gives each stage of each project its own fixed sequence.
func (p project) random(stage string) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(p.name))), uint64(crc32.ChecksumIEEE([]byte(stage)))))
}

func choose(only string) (planted []project, past []regression, err error) {
	known := []string{"tuning", "held-out", replayed}
	wanted := func(p project) bool {
		known = append(known, p.short())
		return only == "" || only == p.set || only == p.short()
	}
	planted = slices.DeleteFunc(slices.Clone(projects), func(p project) bool { return !wanted(p) })
	past = slices.DeleteFunc(slices.Clone(regressions), func(r regression) bool { return !wanted(r.project()) })
	if len(planted)+len(past) == 0 {
		err = fmt.Errorf("there is no set or project %q; choose from %s", only, strings.Join(known, ", "))
	}
	return planted, past, err
}

func (b *bench) path(p project, names ...string) string {
	return filepath.Join(b.cache, p.short(), filepath.Join(names...))
}

// fetch downloads the project and what its tests need, once.
func (b *bench) fetch(p project) {
	if _, err := os.Stat(b.path(p, "source")); err == nil {
		return
	}
	progress("%s: downloading %s", p.short(), p.version)
	dir, fresh := b.path(p), b.path(p, "source.new")
	try.Do(os.RemoveAll(dir))
	try.Do(os.MkdirAll(dir, 0o755))
	published := filepath.Join(dir, "node_modules", p.name)
	if p.language == golang {
		published = download(p, p.version)
	} else {
		install := []string{"install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", p.name + "@" + p.version}
		output(in(dir, "npm", append(install, p.needs...)...))
	}
	try.Do(os.CopyFS(fresh, os.DirFS(published)))
	for name, text := range p.add {
		try.Do(os.WriteFile(filepath.Join(fresh, name), []byte(text), 0o644))
	}
	if p.language == golang && p.set != replayed {
		output(in(fresh, "go", "mod", "tidy"))
	}
	try.Do(os.Rename(fresh, b.path(p, "source")))
}

// download puts a Go module into the module cache, and gives its folder there.
func download(p project, version string) string {
	var module struct{ Dir string }
	try.Do(json.Unmarshal(output(in(os.TempDir(), "go", "mod", "download", "-json", p.name+"@"+version)), &module))
	return module.Dir
}

// release reads the project as it was published in a version.
func (b *bench) release(p project, version string) release {
	if p.language == golang {
		return readRelease(download(p, version))
	}
	packed := b.path(p, p.name+"-"+version+".tgz")
	if _, err := os.Stat(packed); err != nil {
		output(in(b.path(p), "npm", "pack", p.name+"@"+version))
	}
	dir := try.Get(os.MkdirTemp(b.path(p), "unpacked"))
	defer os.RemoveAll(dir)
	output(in(dir, "tar", "xzf", packed, "--strip-components=1"))
	return readRelease(dir)
}

// source returns the text of each file that may be edited.
func (b *bench) source(p project) map[string]string {
	texts, tree, editable := map[string]string{}, os.DirFS(b.path(p, "source")), regexp.MustCompile(p.sources)
	try.Do(fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, err error) error {
		if editable.MatchString(path) && !strings.HasSuffix(path, "_test.go") && !strings.HasSuffix(path, ".test.js") {
			texts[path] = string(try.Get(fs.ReadFile(tree, path)))
		}
		return err
	}))
	return texts
}

// checkout makes a new copy of the project, with a home folder of its own.
func (b *bench) checkout(p project, name string) *testkit.Scratch {
	try.Do(os.RemoveAll(b.path(p, name)))
	s := try.Get(testkit.In(b.bin, b.path(p, name)))
	try.Do(os.CopyFS(s.Project, os.DirFS(b.path(p, "source"))))
	if _, err := os.Stat(filepath.Join(s.Project, "node_modules")); err != nil && p.language == javascript {
		try.Do(os.Symlink(b.path(p, "node_modules"), filepath.Join(s.Project, "node_modules")))
	}
	// As a repository of its own, it escapes the ignore rules around the cache.
	git := in(s.Project, "git", "init", "-q", "--template=")
	git.Env = s.Env()
	output(git)
	return s
}

// env is the whole environment of the tests and of the programs.
func (b *bench) env(s *testkit.Scratch) []string {
	return slices.Concat(s.Env(), b.goEnv, []string{"CLAUDE_PROJECT_DIR=" + s.Project, "TM_SESSION=" + session, "TM_WATCH=false"})
}

// goEnv shares Go's caches, and turns off vet, which older modules no longer pass.
func goEnv() []string {
	dirs := strings.Split(string(output(in(".", "go", "env", "GOCACHE", "GOMODCACHE"))), "\n")
	return []string{"GOCACHE=" + dirs[0], "GOMODCACHE=" + dirs[1], "GOFLAGS=-vet=off -buildvcs=false", "GOPROXY=off", "GOWORK=off", "CGO_ENABLED=0"}
}

func in(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	return cmd
}

func output(cmd *exec.Cmd) []byte {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		try.Do(fmt.Errorf("%s, in %s: %w\n%s%s", cmd, cmd.Dir, err, out, &stderr))
	}
	return out
}
