package pull

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/share/remote"
	"timemachine/internal/testkit/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

// sh runs a script in the project, and returns all that it printed.
func sh(t *testing.T, s *testkit.Scratch, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.Project, append(s.Env(), "GIT_TERMINAL_PROMPT=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// serve gives the address of a new bare repository under git's smart HTTP, for the user "me" with the password "sesame".
func serve(t *testing.T, s *testkit.Scratch) string {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	sh(t, s, "git init -q --bare -b main ../remote.git")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + s.Work, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me", "HOME=" + s.Home}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.TransferEncoding = nil // package cgi refuses the chunks of a large push, which the backend can read
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/remote.git"
}

func withPassword(url, password string) string {
	return strings.Replace(url, "//", "//me:"+password+"@", 1)
}

func TestASessionTravelsOverSmartHTTP(t *testing.T) {
	author, reader := testkit.New(t), testkit.New(t)
	url := serve(t, author)
	sh(t, author, `git init -q -b main; echo base >base; git add .; git commit -qm first; git remote add origin `+url+`
		git config credential.helper '!echo username=me; echo password=sesame; true'; git push -q origin main
		tm snap --session s1; echo one >a; tm snap --session s1; tm push origin --yes`)
	out := sh(t, author, "echo two >a; tm snap --session s1; tm push origin --yes")
	out += sh(t, reader, "git clone -q "+withPassword(url, "sesame")+" .; tm pull origin; tm cat s1:3 a; ! tm pull "+withPassword(url, "sesame2"))
	out += sh(t, author, "tm push origin --withdraw --yes")
	out += sh(t, reader, "! tm pull origin")
	for _, want := range []string{"1 version of 1 file", "\ntwo\n", "Authentication failed", "has no sessions"} {
		if !strings.Contains(out, want) || strings.Contains(out, "sesame") {
			t.Fatalf("want %q and no password in:\n%s", want, out)
		}
	}
}

func TestADownloadStopsAtItsLimit(t *testing.T) {
	const limit = 1 << 20
	s := testkit.New(t)
	url := withPassword(serve(t, s), "sesame")
	noise := make([]byte, 3*limit)
	rand.Read(noise)
	if err := os.WriteFile(filepath.Join(s.Project, "noise"), noise, 0o600); err != nil {
		t.Fatal(err)
	}
	sh(t, s, "tm snap --session s1; tm push "+url+" --allow noise --yes; tm push ../a.bundle --allow noise --yes")
	defer func(was int64) { maxDownload = was }(maxDownload)
	maxDownload = limit
	for _, variable := range s.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	own := settings.Load()
	own.Home = s.Home
	st, err := store.Create(own, s.Project)
	if err != nil {
		t.Fatal(err)
	}
	for _, from := range []string{url, s.Work + "/remote.git", s.Work + "/a.bundle"} {
		r, err := remote.Open(t.Context(), st, from, remote.Fetching)
		if err != nil {
			t.Fatal(err)
		}
		_, err = Sessions(t.Context(), st, r, "")
		if size := store.SizeUnder(r.Dir); fail.Code(err) != fail.CodeRefused || size > 2*limit || disk.Exists(st.Path(store.PulledName)) {
			t.Errorf("%s: %d bytes arrived, and the error is %v", from, size, err)
		}
		r.Close()
	}
}

func TestOnePullTakesOnlySoManySessions(t *testing.T) {
	var refs []string
	for n := range maxSessions + 1 {
		refs = append(refs, fmt.Sprintf("refs/tm-sessions/s%d/key", n))
	}
	if _, err := choose(refs, "", "there"); fail.Code(err) != fail.CodeRefused {
		t.Errorf("all of them: %v", err)
	}
	if got, err := choose(refs, "s1", "there"); len(got) != 1 {
		t.Errorf("one by name: %v, %v", got, err)
	}
}
