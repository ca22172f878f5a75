package report

import (
	"encoding/json"
	"strings"
	"testing"

	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
)

// wantMasked requires that the report holds each text and nothing with "SECRET" in it.
func wantMasked(t *testing.T, s *testkit.Session, wants ...string) {
	t.Helper()
	data := string(must(json.Marshal(reportOf(t, s, pageLimits()))))
	if at := strings.Index(data, "SECRET"); at >= 0 {
		t.Errorf("not masked: %s", data[max(0, at-100):min(len(data), at+100)])
	}
	for _, want := range wants {
		if !strings.Contains(data, want) {
			t.Errorf("%q is missing from %.3000s", want, data)
		}
	}
}

func TestDiffsAreMasked(t *testing.T) {
	// These lines are too short to be known by their shape.
	body := strings.Repeat("SECRETaaaaaaaaaaaaaaaaaaaaaaaa\n", 10)
	key := func(middle string) string {
		return "-----BEGIN PRIVATE KEY-----\n" + body + middle + "\n" + body + "-----END PRIVATE KEY-----\n"
	}
	padding := strings.Repeat("x", maxLineBytes-17)
	for name, c := range map[string]struct{ path, before, after, want string }{
		"a changed secret":       {"a.yaml", "password: SECRETa\n", "password: SECRETb\n", `-password: [masked]\n+password: [masked]`},
		"context":                {"a.yaml", "password: SECRETa\nport: 1\n", "password: SECRETa\nport: 2\n", "+port: 2"},
		"the middle of a key":    {"a.txt", key("SECRETbbbbbbbbbbbbbbbbb"), key("SECRETccccccccccccccccc"), `-[masked]\n+[masked]`},
		"a key loses its header": {"a.txt", "-----BEGIN PRIVATE KEY-----\n" + body, body, ` [masked]\n`},
		"a token across the cut": {"a.txt", "", padding + " ghp_SECRET" + strings.Repeat("aB3", 10) + "\n", " [masked]"},
		"a headless key line":    {"a.txt", "", "SECRET" + strings.Repeat("a1", 29) + "\n", "+[masked]"},
		"env":                    {"web/.env.local", "", "# Mail\r\nexport A=\"SECRET\r\nSECRETb==\"\r\n# B=SECRET\r\nC=\r\n", `+# Mail\n+export A=[masked]\n+[masked]\n+# B=[masked]\n+C=\n`},
		"env in upper case":      {"PROD.ENV", "A=SECRET", "", "-A=[masked]"},
		"env example":            {".env.example", "", "PORT=80\n", "+PORT=80"},
		"key file":               {".ssh/id_ed25519", "", "SECRET\n", "+[masked]"},
		"public key":             {".ssh/id_ed25519.pub", "", "ssh-ed25519 AAAA\n", "+ssh-ed25519 AAAA"},
		"netrc":                  {".netrc", "", "machine a login b account SECRET\n", "+[masked]"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, files{c.path: c.before})
			s.Run("")
			s.Change(files{c.path: c.after})
			s.Run("failed") // so that the file is a suspect too
			wantMasked(t, s, c.want, `"suspects":[{`)
		})
	}
}

func TestEvidenceIsMasked(t *testing.T) {
	source := func(password, greeting string) string {
		return "package a\n\nfunc Value() string {\n\tpassword := \"" + password + "\"\n\treturn password + \"" + greeting + "\"\n}\n"
	}
	test := "package a\n\nfunc TestValue(t *testing.T) {\n\tpassword := \"SECRETword\"\n\tcheck(Value(), password)\n}\n"
	s := newSession(t, files{"a.go": source("SECRETword", "hello"), "a_test.go": test})
	s.Run("")
	s.Change(files{"a.go": source("SECRETword", "goodbye")})
	s.Run("--- FAIL: TestValue\n    a_test.go:5: got goodbye\n")
	wantMasked(t, s, `adds \"goodbye\"`)
}

func TestCallsAreAsSecretAsTheirFiles(t *testing.T) {
	s := newSession(t, files{"a.yaml": "password: SECRET123\n"})
	add := func(tool, result string, input map[string]string, changes files) {
		step := testkit.Call(tool, "", input)
		step.Result = result
		s.Add(step, changes)
	}
	add("Read", "     1\tHOST=SECRET\n     2→PORT=SECRET\n", files{"file_path": "/p/.env"}, nil)
	add("Bash", "NAME=SECRET\n", files{"command": "cat .env"}, nil)
	add("Bash", "all is well\n", files{"command": ". .env && make"}, nil)
	add("Write", "", files{"file_path": "/p/id_rsa", "content": "SECRET\n"}, nil)
	add("Bash", "login SECRET456 refused\n", files{"command": "make"}, files{"notes": "try SECRET123\n"})
	add("Edit", "", files{"file_path": "/p/a.yaml", "old_string": "SECRET123", "new_string": "SECRET456"}, files{"a.yaml": "password: SECRET456\n"})
	wantMasked(t, s, `1\tHOST=[masked]`, "2→PORT=[masked]", "NAME=[masked]", "all is well", "login [masked] refused", "+try [masked]")
}

func TestEveryWayIntoAnIgnoredEnvFileIsMasked(t *testing.T) {
	bash := func(line string) files { return files{"command": line} }
	for name, c := range map[string]struct {
		input        files
		result, want string
		status       timeline.Status
	}{
		"appended to":       {input: bash(`echo "A=SECRET" >> .env`), want: `echo \"A=[masked]\"`},
		"printed into":      {input: bash(`printf 'A=SECRET\nB="x SECRET"\n' >.env.local`), want: "A=[masked]"},
		"a here document":   {input: bash("cat > .env <<E\nA='a SECRET'\nE"), want: "A=[masked]"},
		"printed after cd":  {input: bash("cd web && cat .env"), result: "a=SECRET\nSECRET\n", want: "a=[masked]"},
		"then a failure":    {input: bash("cat .env; false"), result: "A=SECRET\n", status: timeline.Error, want: "A=[masked]"},
		"cut to its values": {input: bash("cut -d= -f2 .env"), result: "SECRET\n", want: "[masked]"},
		"compared":          {input: bash("diff .env .env.old"), result: "< A=a SECRET\n", want: "[masked]"},
		"sourced":           {input: bash(". .env && env"), result: "ready\nA=SECRET\n", want: `ready\nA=[masked]`},
		"found by grep":     {input: bash("grep -rn A ."), result: "./.env:2:A=SECRET\n.env-3-B=SECRET\n.pgpass:SECRET\na.go:1:A=shown\n", want: "A=shown"},
		"found by Grep":     {input: files{"pattern": "A"}, result: "web/.env.local:A=SECRET", want: ".env.local:A=[masked]"},
		"a failed edit":     {input: files{"file_path": "/p/.env", "old_string": "A=SECRET"}, result: "Not found: A=SECRET", status: timeline.Error, want: "Not found"},
		"an edit's result":  {input: files{"file_path": "/p/.env", "old_string": "A=SECRET"}, result: "updated /p/.env", want: "updated /p/.env"},
		"only a pattern":    {input: bash("grep -rn process.env src"), result: "src/a.js:1:use(process.env.A)\n", want: "use(process.env.A)"},
		"a missing file":    {input: bash("ls .env"), result: ".env: No such file", status: timeline.Error, want: "No such file"},
	} {
		t.Run(name, func(t *testing.T) {
			s, step := newSession(t, nil), testkit.Call("Tool", c.input["command"], c.input)
			step.Result, step.Status = c.result, c.status
			s.Add(step, nil)
			wantMasked(t, s, c.want)
		})
	}
}

func TestSecretsAreKnownWhereTheyRecur(t *testing.T) {
	s := newSession(t, files{".env": "HOST=SECRETone\n", "a.yaml": "password: SECRETold\nport: 80\n"})
	used := testkit.Call("Bash", "login SECRET123", files{"command": "login SECRET123"})
	s.Add(used, files{"SECRET123.log": "a\n", "ghp_SECRET" + strings.Repeat("aB3", 10): "a\n"})
	read := testkit.Call("Read", ".env.local", files{"file_path": "/p/.env.local"})
	read.Result = "USER=SECRET123 # mine\n"
	s.Add(read, nil)
	s.Change(files{"backup": "HOST=SECRETone\n", ".env": "HOST=SECRETtwo\n"})
	edit := files{"file_path": "/p/a.yaml", "old_string": "SECRETold\nport: 80", "new_string": "SECRETnew\nport: 81"}
	s.Add(testkit.Call("Edit", "a.yaml", edit), files{"a.yaml": "password: SECRETnew\nport: 81\n"})
	wantMasked(t, s, "login [masked]", `"[masked].log"`, `@@\n+HOST=[masked]`, `"[masked]\nport: 81"`)
}
