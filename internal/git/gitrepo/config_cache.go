package gitrepo

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"timemachine/internal/base/disk"
)

const (
	maxConfigSize = 16 << 20
	configTimeout = 3 * time.Second
)

// ConfigVariables say which git runs and where it finds its settings.
var ConfigVariables = [...]string{"PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}

// answer is git's last one. Sum covers the question, Config and the text of Files.
type answer struct {
	Config
	Files    []string
	Deciding string // those of their lines that may bear on Config
	Sum      string
}

// ReadConfig returns the settings in r, or outside any repository when r is nil.
// Git runs only if something has changed since the answer kept in cacheFile.
func ReadConfig(ctx context.Context, r *Repo, home, cacheFile string) (Config, error) {
	q := newQuestion(r, home)
	last := answer{Config: Config{ExcludesFile: q.userFile("ignore")}, Files: q.usualFiles()}
	_ = json.Unmarshal([]byte(readText(cacheFile, maxConfigSize)), &last) // there is none at first
	texts := readAll(last.Files)
	if q.sum(last.Config, texts) == last.Sum {
		return last.Config, nil
	}
	ctx, cancel := context.WithTimeout(ctx, configTimeout)
	defer cancel()
	for {
		c, files, err := q.ask(ctx)
		if err != nil {
			return q.makeDo(ctx, last, err)
		}
		// An answer holds only if its files read the same before and after.
		before := texts
		if texts = readAll(files); texts != before {
			continue
		}
		if data, err := json.Marshal(answer{c, files, deciding(texts), q.sum(c, texts)}); err == nil && cacheFile != "" {
			_ = disk.Publish(cacheFile, data) // else the next scan asks again
		}
		return c, nil
	}
}

// makeDo keeps recording going when git is missing or refuses a broken file, as
// long as that cannot store a file that the settings ignore.
func (q *question) makeDo(ctx context.Context, last answer, failure error) (Config, error) {
	lines := deciding(readAll(last.Files))
	if lines == last.Deciding {
		return last.Config, nil
	}
	if c, err := q.askAbout(ctx, lines); err == nil && !strings.Contains(strings.ToLower(lines), "[include") {
		return c, nil
	}
	return Config{}, fmt.Errorf("git must be able to read its config: %w", failure)
}

func newQuestion(r *Repo, home string) *question {
	q := &question{home: home, program: "/usr/bin/git"} // a hook may be given a bare PATH
	if program, err := exec.LookPath("git"); err == nil {
		q.program = program
	}
	if r != nil {
		q.repo = *r
	}
	for _, name := range ConfigVariables {
		if value, set := os.LookupEnv(name); set && name != "PATH" {
			q.env = append(q.env, name+"="+value)
		}
	}
	q.env = append(q.env, "HOME="+home)
	return q
}

func (q *question) sum(c Config, texts string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, *q, stamp(q.program), c, texts)))
}

func readAll(files []string) string {
	var all strings.Builder
	for _, file := range files {
		text, exists := "", stamp(file) != ""
		if exists {
			text = readText(file, maxConfigSize)
		}
		fmt.Fprintf(&all, "#%q %t\n%s\n", file, exists, strings.TrimPrefix(text, "\ufeff"))
	}
	return all.String()
}

func deciding(texts string) (lines string) {
	for line := range strings.Lines(texts) {
		key, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), "=")
		has := func(word string) bool { return strings.Contains(key, word) && key[0] != '#' && key[0] != ';' }
		if has("excludesfile") || has("ignorecase") || has("[include") || strings.TrimSpace(key) == "path" {
			lines += line
		}
	}
	return lines
}
