package isolate

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheUsersGoFlagsAreKept(t *testing.T) {
	file := filepath.Join(t.TempDir(), "env")
	if err := os.WriteFile(file, []byte("GOPROXY=off\nGOFLAGS=-tags=saved\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ variable, file, want string }{
		{"", file, "-tags=saved"}, {"-race", file, "-race"}, {"", "off", ""}, {"", file + ".absent", ""},
	} {
		t.Setenv("GOFLAGS", c.variable)
		t.Setenv("GOENV", c.file)
		if got := goFlags(); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
