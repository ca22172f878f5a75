package main

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/ui/cli"
	"timemachine/internal/upkeep/gc"
	"timemachine/internal/upkeep/quota"
)

const day = 24 * time.Hour

type gcCommand struct {
	OlderThan string `placeholder:"DURATION" help:"Delete sessions whose last step is older than this, such as 7d or 12h, in place of retentionDays."`
	DryRun    bool   `help:"List the sessions that would be deleted, and change nothing."`
	All       bool   `help:"Clean every project, not only this one."`
}

func (*gcCommand) Help() string {
	return `This also runs by itself, once a day. A live session is never deleted.

Examples:
	tm gc --older-than 7d --dry-run  list the sessions idle for a week
	tm gc --all                      clean every project now`
}

// cleaned is what happened to one project.
type cleaned struct {
	Root     string   `json:"root"`
	Sessions []string `json:"sessions"`
	Expired  int      `json:"expired_steps"`
	Freed    int64    `json:"freed"`
	Bytes    int64    `json:"bytes"`
	DryRun   bool     `json:"dry_run,omitempty"`
}

func (c *gcCommand) Run(env *cli.Env) error {
	s, root := env.Project()
	age, err := c.age(env, s)
	if err != nil {
		return err
	}
	var stores []*store.Store
	if c.All {
		var newer []error
		stores, newer = gc.Projects(s, s.StoreDir)
		for _, err := range newer {
			env.Warnf("%v", err)
		}
	} else {
		st, err := store.Open(s, root)
		if err != nil {
			return err
		}
		stores = append(stores, st)
	}
	var failures error
	for _, st := range stores {
		result := cleaned{Root: st.Root, DryRun: c.DryRun}
		before := store.Size(st)
		if c.DryRun {
			result.Sessions, err = gc.Old(st, age)
			if gc.SetAsideIsOld(st, age) {
				warnOfSetAside(env, st)
			}
		} else {
			result.Sessions, result.Expired, err = clean(st, age, true)
		}
		result.Bytes = store.Size(st)
		result.Freed = max(0, before-result.Bytes)
		if err == nil || len(result.Sessions) > 0 {
			err = errors.Join(err, result.print(env))
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// warnOfSetAside completes a preview: that folder may hold the only copy of a file.
func warnOfSetAside(env *cli.Env, st *store.Store) {
	env.Warnf("this would also delete what a repair set aside in %s", st.Path(store.DamagedName))
}

func (c *gcCommand) age(env *cli.Env, s settings.Settings) (time.Duration, error) {
	if env.Session != "" {
		return 0, fail.Usage("gc works on whole projects").Hint("to remove one session, run: %s", env.Command("forget", "--session", env.Session))
	}
	if c.OlderThan == "" {
		if len(s.Problems) > 0 {
			env.Warnf("every session is kept until the settings can be read")
		}
		return retention(s), nil
	}
	age, err := parseAge(c.OlderThan)
	if err == nil && !c.DryRun {
		err = env.RequirePerson()
	}
	return age, err
}

func retention(s settings.Settings) time.Duration {
	if len(s.Problems) > 0 {
		return 0 // the setting that could not be read may be a longer retention
	}
	return time.Duration(min(int64(s.RetentionDays), int64(math.MaxInt64/day))) * day
}

// parseAge reads Go's durations, and days and weeks. It never returns 0, which would keep everything.
func parseAge(text string) (time.Duration, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	if age, err := time.ParseDuration(lower); err == nil && age >= 0 {
		return max(age, 1), nil
	}
	for suffix, unit := range map[string]time.Duration{"d": day, "w": 7 * day} {
		digits, ok := strings.CutSuffix(lower, suffix)
		if n, err := strconv.ParseFloat(digits, 64); ok && err == nil && n >= 0 && n < float64(math.MaxInt64/unit) {
			return max(time.Duration(n*float64(unit)), 1), nil
		}
	}
	return 0, fail.Usage("--older-than %.40q is not a length of time", text).Hint("give a number and a unit, such as 30m, 12h, 7d or 2w")
}

func clean(st *store.Store, age time.Duration, always bool) (sessions []string, expired int, err error) {
	ctx := context.Background()
	if sessions, err = gc.Clean(ctx, st, age, always); err == nil {
		expired, err = quota.Enforce(ctx, st, gc.Compact)
	}
	return sessions, expired, err
}

func (c cleaned) print(env *cli.Env) error {
	if env.JSON {
		c.Sessions = append([]string{}, c.Sessions...)
		return env.PrintJSON(c)
	}
	verb := "deleted"
	if c.DryRun {
		verb = "would delete"
	}
	env.Printf("%s: %s %s", words.Escape(c.Root), verb, words.Count(len(c.Sessions), "session"))
	if c.Expired > 0 {
		env.Printf(", expired %s", words.Count(c.Expired, "step"))
	}
	if !c.DryRun {
		env.Printf(", freed %s", words.Size(c.Freed))
	}
	env.Printf("; the store takes %s\n", words.Size(c.Bytes))
	for _, id := range c.Sessions {
		env.Printf("  %s\n", words.Escape(id))
	}
	return nil
}

// backgroundCommand is the clean-up that other programs start. Its failures show in tm status.
type backgroundCommand struct {
	Store string `arg:""`
	All   bool
}

func (c *backgroundCommand) Run(*cli.Env) error {
	program.CloseInherited()
	// On Linux a priority is a thread's, and git inherits it from this one.
	runtime.LockOSThread()
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, 19) // it does the same work at any priority
	s := settings.Load()
	st, err := gc.Open(s, c.Store)
	if err != nil {
		return err
	}
	stores := []*store.Store{st}
	if c.All {
		stores, _ = gc.Projects(s, filepath.Dir(c.Store)) // a later release cleans its own
	}
	for _, st := range stores {
		if _, _, err := clean(st, retention(s), false); errors.Is(err, gc.ErrDamaged) {
			st.Report("the clean-up failed: "+err.Error(), store.Repair().Words...)
		} else if err != nil {
			st.Report("the clean-up failed: " + err.Error())
		}
	}
	return nil
}
