package report

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"timemachine/internal/report/reporttest"
)

// wantMasked requires that the report holds each text and nothing with "SECRET" in it.
func wantMasked(t *testing.T, s *reporttest.Session, wants ...string) {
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

	files := pair{&version{}, &version{raw: [][]byte{[]byte(`token = "a"b"`)}, masked: []string{`token = "[masked]"`}}}
	for _, words := range []string{`the change adds "a"b", which is in the failure`, `Value and the failing test share "a"b…"`} {
		if got := maskQuotation(words, files); !strings.Contains(got, `"[masked]"`) || strings.Contains(got, `a"b`) {
			t.Errorf("%s became %s", words, got)
		}
	}
}

func TestCallsAreAsSecretAsTheirFiles(t *testing.T) {
	s := newSession(t, files{"a.yaml": "password: SECRET123\n"})
	add := func(tool, result string, input map[string]string, changes files) {
		step := reporttest.Call(tool, "", input)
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

// A file whose lines could not be matched would be hidden whole.
func TestMaskingKeepsTheLines(t *testing.T) {
	pieces := []string{
		"\n", "\r\n", " ", "\t", "\\\n", `"`, `"""`, "'", "`", "=", ": ", "|", "#", "password", "API_KEY", "hunter2", "--token ", "https://u:p@h",
		"Authorization: Bearer ", "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", strings.Repeat("aB3", 9), "12", "→", "\xff",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 10, 40).Draw(t, "pieces"), "")
		level := secrecy(rapid.IntRange(0, int(everything)).Draw(t, "secrecy"))
		if masked := level.mask(text); strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Fatalf("%q became %q", text, masked)
		}
		(&secrets{}).maskFile(text, level)
	})
}
