package mask

import (
	"fmt"
	"strings"
	"testing"

	"timemachine/internal/session/timeline"
)

func TestACallIsAsSecretAsItsFile(t *testing.T) {
	edit := timeline.Doing{Action: timeline.Edit, Paths: []string{".env"}}
	other, read := timeline.Doing{Action: timeline.Other}, timeline.Doing{Action: timeline.Read}
	for _, c := range []struct {
		timeline.Doing
		target, input, result, kept string
	}{
		{edit, ".env", `{"file_path":".env"}`, "updated .env\n host=hush\n+db: hush", "updated .env\n host="},
		{timeline.Doing{Action: timeline.Other, Command: "create"}, "", `{"command":"create","to":".env","text":"host=hush"}`, "", "create"},
		{timeline.Doing{Action: timeline.Other, Command: "view", Paths: []string{".pgpass"}}, "", `{"command":"view"}`, "db:hush", "view"},
		{other, "", `{"file":"my app/.env","text":"host=hush"}`, "", "host="},
		{other, "", `{"cmd":"cat .env"}`, "host=hush", "host="},
		{other, "", `{"argv":["cat",".env"]}`, "host=hush", "host="},
		{read, "", `{"file":".env"}`, "host=hush", "host="},
		{timeline.Doing{Action: timeline.Shell}, "", `{"cmd":"cat .env"}`, "host=hush", "host="},
		{read, "process.env", `{"pattern":"process.env"}`, "src/main.js", "src/main.js"},
	} {
		step := &timeline.Step{Doing: c.Doing, Target: c.target, Input: []byte(c.input), Result: c.result, Status: timeline.OK}
		if got := fmt.Sprint(new(Known).Call(step)); strings.Contains(got, "hush") || !strings.Contains(got, c.kept) {
			t.Errorf("%s is shown as %q; want %q and no secret", c.input, got, c.kept)
		}
	}
}
