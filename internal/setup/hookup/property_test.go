package hookup

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/setup/configfile"
	"timemachine/internal/testkit/short"
)

// writer makes up configs as people and programs lay them out.
type writer struct{ *rand.Rand }

func (w writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w writer) gap() string {
	return w.pick("", "", "", " ", "\n", "\n  ", "\n\t", " \n\n", "/* a, // } */", " // b, ] \n", "\n  // é\n  ")
}

func (w writer) container(open, end string, parts ...string) string {
	w.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	parts = parts[:w.IntN(len(parts)+1)]
	for i := range parts {
		parts[i] = w.gap() + parts[i] + w.gap()
	}
	if len(parts) > 0 {
		end = w.pick("", "", ",") + w.gap() + end
	}
	return open + w.gap() + strings.Join(parts, ",") + end
}

func (w writer) json() string {
	list := func() string { return w.container("[", "]", `{"hooks":[{"command":"a"}]}`, `{}`) }
	return w.gap() + w.pick("", w.container("{", "}", `"version": 1`, `"url":"http://x"`, `"n": 1.50`,
		`"mcp":`+w.gap()+w.container("{", "}", `"other": {}`),
		`"hooks": `+w.container("{", "}", `"Pre": `+list(), `"Post":`+list(), `"Stop":`+list())), "{}") + w.gap() + w.pick("", "// end")
}

func (w writer) toml() string {
	return w.pick("", "# top\n", "a = nan\n", "s = '''\ntext\n'''\n\n") + w.pick("", "[mcp]\n", "[mcp.other]\nargs = [\n['x'],\n]\n") + w.pick("", "\n", "  ", "# end", "[z]\nk = 1")
}

func TestTakingOutGivesBackEveryByte(t *testing.T) {
	entries := sample.Plan(Place{Agent: sample, Folder: "/folder", Bin: `/it's "a"/bin`}).Entries
	for seed := range short.Cases[uint64](900) {
		w := writer{rand.New(rand.NewPCG(seed, 0))}
		for name, text := range map[string]string{"hooks.json": w.json(), "config.toml": w.toml()} {
			text = []string{"", "\ufeff"}[seed%2] + strings.ReplaceAll(text, "\n", []string{"\n", "\n", "\r\n"}[seed%3])
			f, c := &configfile.File{Path: name, Text: text}, &config{Sum: sum(text)}
			wanted := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.File != name })
			revise := func(to []Entry) string {
				if _, err := c.revise(f, to); err != nil {
					t.Fatalf("seed %d: %v\nfrom %q\nto %q", seed, err, text, f.Text)
				}
				return f.Text
			}
			installed := revise(wanted)
			values, err := f.Values()
			for _, e := range wanted {
				if path, _ := e.find(values); path == nil {
					t.Fatalf("seed %d: %v is not in %q (%v)", seed, e.Keys, installed, err)
				}
			}
			if strings.Contains(text, "\r\n") && strings.Count(installed, "\n") != strings.Count(installed, "\r\n") {
				t.Fatalf("seed %d: mixed line ends in %q", seed, installed)
			}
			if again := revise(wanted); again != installed {
				t.Fatalf("seed %d: %q became %q", seed, installed, again)
			}
			revise(nil)
			if c.unseed(f); f.Text != text {
				t.Fatalf("seed %d:\nwas  %q\nthen %q\nnow  %q", seed, text, installed, f.Text)
			}
		}
	}
}
