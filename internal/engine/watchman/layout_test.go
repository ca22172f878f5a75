package watchman

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folders(t *testing.T, names ...string) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if err := os.MkdirAll(filepath.Join(root, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestAllButTheProjectAndTheCookiesIsIgnored(t *testing.T) {
	root := folders(t, "code/app/src", "code/app2", "store/cookies")
	l, err := newLayout(root+"/code/app", root+"/store/cookies")
	if err != nil {
		t.Fatal(err)
	}
	config, err := l.config()
	const want = `{"ignore_dirs":["code/app/.git","code/app2"],"ignore_vcs":["store/cookies"],`
	if err != nil || l.root != root || !strings.HasPrefix(string(config), want) {
		t.Errorf("%s is watched with %s, %v", l.root, config, err)
	}
}

func TestNoLayoutPutsACookieOutsideItsFolder(t *testing.T) {
	root := folders(t, "app/store", "store", "bad\xff", "own/app", "own/store")
	if err := os.WriteFile(root+"/own/.watchmanconfig", []byte(`{"ignore_vcs": []}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{root + "/app", root + "/app/store", "beside the project"},
		{"/usr/bin", root + "/store", "beside the project"},
		{root + "/app", root + "/bad\xff", "not UTF-8"},
		{root + "/own/app", root + "/own/store", ".watchmanconfig"},
	} {
		if _, err := newLayout(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q with cookies in %q: %v", c[0], c[1], err)
		}
	}
}
