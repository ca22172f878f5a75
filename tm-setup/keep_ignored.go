package main

import (
	"fmt"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/settings"
	"timemachine/internal/ui/cli"
)

// chooseKeepIgnored writes keepIgnored as the flags say, or as a person answers who has not chosen yet.
func (c *installCommand) chooseKeepIgnored(env *cli.Env) error {
	const key = "keepIgnored"
	s := settings.Load()
	size := fmt.Sprintf("%dMiB", settings.UsualKeepIgnored>>20)
	switch {
	case c.KeepIgnoredUpTo != nil:
		size = *c.KeepIgnoredUpTo
		if err := settings.Check(key, size); err != nil {
			return fail.Usage("--keep-ignored-up-to: %w", err)
		}
	case c.KeepIgnored && s.KeepIgnored >= settings.UsualKeepIgnored:
		size = "" // a larger size stays
	case c.KeepIgnored:
	case s.KeepIgnoredFrom != "" || s.Dir == "" || len(s.Problems) > 0:
		return nil
	default:
		yes, answered := env.Ask("Ignored files such as .env and dev.db are in no snapshot. Keep local copies of those\nup to " +
			size + ", secrets included, so that undo can bring them back?")
		if !answered {
			return nil
		} else if !yes {
			size = "0"
		}
	}
	if size != "" {
		if err := s.Write(key, size); err != nil {
			return fail.New("%w", err).Hint("put that right and run this again, or set TM_KEEP_IGNORED")
		}
		if s = settings.Load(); s.KeepIgnoredOverridden() {
			return fail.New("keepIgnored is now %s in %s, but %s overrides it", size, s.File(), s.KeepIgnoredFrom).
				Hint("unset TM_KEEP_IGNORED and empty the plugin's option keepIgnored, or set the size there")
		}
	}
	switch {
	case env.JSON:
	case s.KeepIgnored == 0:
		env.Printf("Ignored files get no copy. To change that, run: %s\n", env.Command("install", "--keep-ignored"))
	default:
		env.Printf("From the next call on, ignored files up to %s get a local copy (keepIgnored in %s).\n", words.Size(s.KeepIgnored), words.Escape(s.KeepIgnoredFrom))
	}
	return nil
}
