package settings

import "testing"

func TestWithKey(t *testing.T) {
	for file, want := range map[string]string{
		"":                              "{\n  \"keepIgnored\": \"1MiB\"\n}\n",
		"// only { this":                "// only { this\n{\n  \"keepIgnored\": \"1MiB\"\n}\n",
		"/* { */ {}":                    "/* { */ {\n  \"keepIgnored\": \"1MiB\"}\n",
		"{\n  \"watch\": false,\n}\n":   "{\n  \"keepIgnored\": \"1MiB\",\n  \"watch\": false,\n}\n",
		"{\"keep_ignored\": 0 /* a */}": "{\"keep_ignored\": \"1MiB\" /* a */}\n",
		"{\"watch\": ":                  "",
		"[]":                            "",
	} {
		if got, err := withKey(file, "keepIgnored", "1MiB"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q became %q, %v; want %q", file, got, err, want)
		}
	}
}
