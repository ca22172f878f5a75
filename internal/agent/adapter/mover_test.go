package adapter

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyWholePathsMove(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	m := NewMover("/home/me/my app", "/home/me/my app-2")
	for text, want := range map[string]string{
		"cd '/home/me/my app' && ls ~/my app/x":    "cd '/home/me/my app-2' && ls ~/my app-2/x",
		`cc -I/home/me/my\ app/inc`:                `cc -I/home/me/my\ app-2/inc`,
		"It is in /home/me/my app.":                "It is in /home/me/my app-2.",
		"file:///home/me/my%20app/a.js:3":          "file:///home/me/my%20app-2/a.js:3",
		"\x1b[31m/home/me/my app/a":                "\x1b[31m/home/me/my app-2/a",
		`{"out":"a\n\/home\/me\/my app\/b","n":1}`: `{"out":"a\n/home/me/my app-2/b","n":1}`,
	} {
		if got := m.Text(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	m = NewMover("/app", "/fork")
	for _, text := range []string{"/apple", "/app-2/x", "/app.old", "/appé", "/srv/app", "./app", "~/app", "$(pwd)/app", "${D}/app", "**/app", "http://app/"} {
		if got := m.Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMovedJSONKeepsItsOtherBytes(t *testing.T) {
	m := NewMover("/a&b", `/c"d`)
	got := string(m.JSON([]byte(`{"z": 1.0, "/a\u0026b/k": ["\u00e9/\\", "/a&b"], "in": "{\"p\":\"/a&b/x\"}"}`)))
	if want := `{"z": 1.0, "/c\"d/k": ["\u00e9/\\", "/c\"d"], "in": "{\"p\":\"/c\\\"d/x\"}"}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestPathsThroughASymlinkMove(t *testing.T) {
	project, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(project, link); err != nil {
		t.Fatal(err)
	}
	m := NewMover(project, "/fork")
	m.Also(link + "/deleted/file")
	if got := m.Text(link + "/a " + project + "/b"); got != "/fork/a /fork/b" {
		t.Errorf("got %q", got)
	}
}
