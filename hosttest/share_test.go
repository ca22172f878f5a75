//go:build host

package hosttest

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
)

func TestWorkIsSharedFromThePrompt(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	h.Must("sh", "-ec", `git init -q -b main; git config user.name me; git config user.email me@example.com; git add .; git commit -qm first
		git init -q --bare ~/remote.git; git remote add origin ~/remote.git; git push -q origin HEAD`)
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer locked.Close()
	h.Model.On("change it", Bash("echo new > app.txt; echo x > __init__.py"))
	screen := h.Open(100)
	screen.Submit("change it")
	screen.Await(Done)
	screen.Submit("/tm commits")
	take := regexp.MustCompile(`(?m)^ +(sh \S+/take) *$`).FindStringSubmatch(screen.Await("/take"))
	if take == nil {
		t.Fatalf("the line cannot be copied in one piece:\n%s", screen.Text())
	}
	wantText(t, h.Must("sh", "-c", take[1]+" && git log -1 --stat"), "change it", "__init__.py")
	screen.Submit("/tm push origin --prompts")
	screen.Await("Nothing was sent")
	screen.Submit("/tm push origin --prompts --yes")
	screen.Await("Sent session")
	screen.Submit("/tm pull origin")
	screen.Await("/tm log --session pulled-")
	screen.Submit("/tm pull " + locked.URL)
	screen.Await("git cannot ask for a password here")
}
