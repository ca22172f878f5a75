package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/undo/apply"
	"timemachine/internal/upkeep/verify"
)

type verifyCommand struct {
	Repair bool `help:"Drop caches and torn tails, and store again what is still on disk."`
}

func (*verifyCommand) Help() string {
	return `Every session of the project is checked. The exit status is 1 if a step is at fault.

Examples:
	tm verify           check, and write nothing
	tm verify --repair  mend what can be mended`
}

func (c *verifyCommand) Run(env *cli.Env) error {
	st, err := env.OpenStore()
	if err != nil {
		return err
	}
	var result struct {
		*verify.Report
		Repairs *verify.Repairs `json:"repairs,omitempty"`
		// DamagedJournal says that an unfinished restore can be neither finished nor taken back.
		DamagedJournal bool `json:"damaged_journal,omitempty"`
	}
	if c.Repair {
		var done verify.Repairs
		result.Report, done, err = verify.Repair(context.Background(), st)
		result.Repairs = &done
	} else {
		result.Report, err = verify.Check(st)
	}
	if err != nil {
		return err
	}
	if result.DamagedJournal, err = checkJournal(st, c.Repair); err != nil {
		return err
	}
	if !env.JSON {
		printVerified(env, result.Report, result.Repairs)
	} else if err := env.PrintJSON(result); err != nil {
		return err
	}
	if result.DamagedJournal && c.Repair {
		env.Warnf("removed the damaged journal of an unfinished restore, so the files may be half restored; pick a step from %q and restore it", env.Command("log"))
	} else if result.DamagedJournal {
		return fail.New("a restore is unfinished, and its journal is damaged").Hint("run %q to remove it", env.Spell(store.Repair()))
	}
	if len(result.Faults) == 0 {
		return nil
	}
	failure := fail.New("%d of %s cannot be relied on", len(result.Faults), words.Count(result.Steps, "step"))
	if timeline.At(st, result.Faults[len(result.Faults)-1].Session).Pulled() {
		failure = failure.Hint("to mend a pulled session, pull it again")
	}
	if c.Repair {
		return failure.Hint("what they lack is not among the project's files; the other steps are whole")
	}
	return failure.Hint("run %q to store again what is still on disk", env.Spell(store.Repair()))
}

// checkJournal reports whether the journal of an unfinished restore is damaged, and can remove such a one.
func checkJournal(st *store.Store, remove bool) (damaged bool, err error) {
	if remove {
		lock, err := capture.Lock(context.Background(), st)
		if err != nil {
			return false, err
		}
		defer lock.Close()
	}
	_, err = apply.ReadJournal(st.JournalFile())
	if damaged = errors.Is(err, object.ErrCorrupt); damaged && remove {
		return true, os.Remove(st.JournalFile())
	}
	return damaged, nil
}

func printVerified(env *cli.Env, r *verify.Report, done *verify.Repairs) {
	if done != nil {
		printRepairs(env, done)
	}
	for i := 0; i < len(r.Faults); {
		first, last := r.Faults[i], r.Faults[i]
		// One lost file spoils every step that holds it, so a person gets them as a range.
		for i++; env.Tree && i < len(r.Faults) && continues(last, r.Faults[i]); i++ {
			last = r.Faults[i]
		}
		steps := fmt.Sprintf("%s:%d", first.Session, first.N)
		if last.N != first.N {
			steps += fmt.Sprint(" to ", last.N)
		}
		where := map[string]string{"before": " (the state before the step)", "safety": " (the safety snapshot)"}[first.State]
		env.Printf("%s\t%s: %s%s\n", env.Paint.Red(words.Escape(steps)), words.Escape(cmp.Or(first.Name(), "the snapshot")), words.Escape(first.Reason), where)
	}
	if len(r.Faults) == 0 {
		env.Printf("%s in %s can be restored; read %s\n", words.Count(r.Steps, "step"), words.Count(r.Sessions, "session"), words.Count(r.Objects, "object"))
	}
	if r.Without > 0 {
		env.Printf("not checked: %s whose snapshot expired or was never taken\n", words.Count(r.Without, "step"))
	}
	if r.TornLines > 0 {
		env.Printf("passed over: %s of a timeline\n", words.Count(r.TornLines, "torn line"))
	}
}

func printRepairs(env *cli.Env, done *verify.Repairs) {
	env.Printf("dropped the caches and %s; stored %s and %s again\n",
		words.Count(done.TornTails, "torn tail"), words.Count(done.Objects, "object"), words.Count(done.Refs, "ref"))
	if done.Packs > 0 {
		env.Printf("mended or replaced %s\n", words.Count(done.Packs, "damaged pack"))
	}
	if done.SetAside != "" {
		env.Printf("what could not be used is set aside in %s\n", words.Escape(done.SetAside))
	}
}

func continues(a, b verify.Fault) bool {
	return b.Session == a.Session && b.N == a.N+1 && b.State == a.State && b.Name() == a.Name() && b.Reason == a.Reason
}
