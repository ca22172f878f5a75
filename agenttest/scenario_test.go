//go:build host

package agenttest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"timemachine/hosttest"
)

const (
	sound  = "export const tax = n => n / 5;\n"
	broken = "export const tax = n => n / 4;\n"
	test   = "import {test} from 'node:test';\nimport assert from 'node:assert';\nimport {tax} from './tax.mjs';\n" +
		"test('tax of 100', () => assert.equal(tax(100), 20));\n"
)

// records reads JSON lines.
func records[T any](t *testing.T, text string) (all []T) {
	t.Helper()
	for lines := json.NewDecoder(strings.NewReader(text)); lines.More(); {
		var one T
		if err := lines.Decode(&one); err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		all = append(all, one)
	}
	return all
}

// wantCalls fails unless the latest session's steps after the baseline read as given, in no agent's own words.
func wantCalls(t *testing.T, u *User, want ...string) {
	t.Helper()
	type step struct {
		hosttest.Step
		Action string
		Test   struct{ Verdict string }
	}
	var got []string
	for _, s := range records[step](t, u.Must("tm", "log", "--json"))[1:] {
		s.Tool = s.Action
		words := []string{s.String(), s.Test.Verdict}
		if s.Exit != 0 {
			words = append(words, fmt.Sprint("exit ", s.Exit))
		}
		if s.Approximate {
			words = append(words, "approximate")
		}
		got = append(got, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		if s.Kind == "tool" && (s.Host != u.Agent.Name || s.Turn == 0) {
			t.Errorf("step %d has the host %q and the turn %d", s.N, s.Host, s.Turn)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the steps are\n%s\n\nwant\n%s\n\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"), u.Exec("tm", "status").Stdout)
	}
}

func TestScenario(t *testing.T) {
	t.Parallel()
	for _, agent := range All {
		t.Run(agent.Name, func(t *testing.T) {
			t.Parallel()
			u := agent.On(t, Machine(t, map[string]string{"tax.mjs": sound, "tax.test.mjs": test}))
			before := u.Config()
			u.Install()
			once := u.Config()
			if u.Install(); !maps.Equal(u.Config(), once) {
				t.Errorf("a second install made %q of %q", u.Config(), once)
			}

			u.Work("raise the tax", u.Shell("node --test"), u.Create("notes.txt", "notes\n"), u.Edit("tax.mjs", sound, broken),
				u.Shell("node --test"), u.Shell("echo made > made.txt; exit 3"), u.Shell("tm restore 0 --yes"))
			wantCalls(t, u, "shell ok pass", "edit ok A:notes.txt", "edit ok M:tax.mjs", "shell error fail exit 1",
				"shell error A:made.txt exit 3", "shell error exit 3")
			if !u.Model.Heard("only a person") {
				t.Error("the agent was not told why it may not restore")
			}
			u.WantFiles(map[string]string{"tax.mjs": broken, "tax.test.mjs": test, "notes.txt": "notes\n", "made.txt": "made\n"})
			wantText(t, u.Must("tm", "why", "4", "--prove", "--yes"), "Proven: step 3,")
			u.Must("tm", "undo", "--yes")
			u.WantFiles(map[string]string{"tax.mjs": sound, "tax.test.mjs": test})

			u.Resume("carry on", u.Shell("cat tax.mjs"))
			if !u.Model.Heard("Your earlier reads of them are stale") {
				t.Error("the model got no note of the undo")
			}
			// The harness skips Codex's review of hooks, and so leaves them untrusted.
			doctor := u.Exec("tm", "doctor")
			if agent == Codex {
				wantText(t, doctor.Stdout, "until you have reviewed them")
			} else if doctor.Exit != 0 || !strings.Contains(strings.ToLower(doctor.Stdout), agent.Name) {
				t.Errorf("tm doctor: %+v", doctor)
			}
			u.Must("tm", "uninstall")
			if after := u.Config(); !maps.Equal(after, before) {
				t.Errorf("the config was\n%q\nand is\n%q", before, after)
			}
		})
	}
}

func TestTwoAgentsInOneProject(t *testing.T) {
	t.Parallel()
	h := Machine(t, map[string]string{"list.txt": "one\ntwo\nthree\n"})
	first, second := Codex.On(t, h), Copilot.On(t, h)
	first.Install()
	second.Install()
	first.Work("change the first", first.Edit("list.txt", "one", "ONE"))
	second.Work("change the last", second.Edit("list.txt", "three", "THREE"))

	var got []string
	for _, line := range records[struct{ Text, Host, Kind string }](t, h.Must("tm", "blame", "list.txt", "--json")) {
		if line.Kind == "tool" {
			got = append(got, line.Text+" "+line.Host)
		}
	}
	if want := []string{"ONE codex", "THREE copilot"}; !slices.Equal(got, want) {
		t.Errorf("tm blame gives %q, want %q", got, want)
	}
	wantText(t, h.Must("tm", "blame", "list.txt"), "\tcodex:apply_patch\tt1\t1\tONE", "\tcopilot:Edit\tt1\t3\tTHREE")
	wantText(t, strings.ToLower(h.Must("tm", "blame", "list.txt", "--format", "tree")), "codex", "copilot")
}
