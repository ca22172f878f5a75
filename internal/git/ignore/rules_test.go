package ignore

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"
)

func TestStrengthOfKinds(t *testing.T) {
	rules := New(Base{Sources: []Source{{Own, "", "*.bin"}}}).
		With(Source{Own, "", "!.env\n!small.bin\n!node_modules\nsecret\n/venv"}).
		With(Source{Git, "", ".env\n*.log\n!keep"}).
		With(Source{Exclude, "sub", "keep\nlocal"}).
		With(Source{Git, "sub", "!secret"})
	for name, want := range map[string]Verdict{
		".env": Covered, "a.log": ByGit, "a.bin": ByOwn, "small.bin": Covered, "sub/secret": ByOwn,
		"sub/keep": Covered, "sub/local": ByGit, "local": Covered, "subway/local": Covered,
		"sub/node_modules": ByGit, "__pycache__": ByGit, ".venv": ByGit, "sub/venv": ByGit, "venv": ByOwn,
	} {
		if got := rules.Match(name, false); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestLastLineWinsInLongFile(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "*-%d-*\n!*-%d-k*\n", i, i)
	}
	rules := New(Base{}).With(Source{Git, "", text.String()})
	for i := range 199 {
		if rules.Match(fmt.Sprintf("-%d-k-199-", i), false) != ByGit || rules.Match(fmt.Sprintf("-0--%d-k", i), false) != Covered {
			t.Fatalf("line pair %d is out of order", i)
		}
	}
}

// A matcher that backtracks freely would not finish these.
func TestPathologicalPatterns(t *testing.T) {
	for text, name := range map[string]string{
		strings.Repeat("*a", 60) + "*b*":          strings.Repeat("a", 250),
		strings.Repeat("**/a*/", 60) + "b/*":      strings.Repeat("a/", 500) + "a",
		"[" + strings.Repeat("[:", 1<<20) + "x]?": "a",
	} {
		if got := New(Base{}).With(Source{Git, "", text}).Match(name, false); got != Covered {
			t.Errorf("%.20q: got %d", text, got)
		}
	}
}

func TestBaseSurvivesJSON(t *testing.T) {
	digests := map[uint64]bool{}
	for _, want := range []Base{
		{}, {IgnoreCase: true}, {Prefix: "a\xff"},
		{Sources: []Source{{Git, "\xfe", "\xff\x00é"}}},
		{Sources: []Source{{Git, "a", "{b}"}}},
		{Sources: []Source{{Git, "", "a{b}"}}},
		{Sources: []Source{{Own, "", "a{b}"}}},
	} {
		data, err := json.Marshal(want)
		must(t, err)
		var got Base
		must(t, json.Unmarshal(data, &got))
		if !reflect.DeepEqual(got, want) || digests[got.Digest()] {
			t.Errorf("%s: changed on the way, or shares a digest", data)
		}
		digests[want.Digest()] = true
	}
}

func TestReadFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "dir/file", "x")
	must(t, os.Symlink("dir/file", "link"))
	must(t, syscall.Mkfifo("fifo", 0o600))
	for _, name := range []string{"dir", "link", "fifo", "missing", "dir/file/below"} {
		if text, err := ReadFile(Git, name); text != "" || err != nil {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
	must(t, os.Truncate("dir/file", MaxFileSize))
	if text, err := ReadFile(Git, "dir/file"); len(text) != MaxFileSize {
		t.Errorf("at the limit: %v", err)
	}
	must(t, os.Truncate("dir/file", MaxFileSize+1))
	if _, err := ReadFile(Git, "dir/file"); err == nil || !strings.Contains(err.Error(), `"dir/file": it is over the limit`) {
		t.Errorf("past the limit: %v", err)
	}
}
