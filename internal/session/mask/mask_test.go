package mask

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"timemachine/internal/base/linediff"
)

func pairOf(file, before, after string) Pair {
	var k Known
	return Pair{k.NewVersion(file, SecrecyOf(file), []byte(before)), k.NewVersion(file, SecrecyOf(file), []byte(after))}
}

// A file whose lines could not be matched would be hidden whole.
func TestMaskingKeepsTheLines(t *testing.T) {
	pieces := []string{
		"\n", "\r\n", " ", "\t", "\\\n", `"`, `"""`, "'", "`", "=", ": ", "|", "#", "password", "API_KEY", "hunter2", "--token ", "https://u:p@h",
		"Authorization: Bearer ", "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", strings.Repeat("aB3", 9), "12", "→", "\xff",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 10, 40).Draw(t, "pieces"), "")
		level := Secrecy(rapid.IntRange(0, int(Everything)).Draw(t, "secrecy"))
		if masked := level.Mask(text); strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Fatalf("%q became %q", text, masked)
		}
		new(Known).Learn("a", level, text)
	})
}

// Only the secrets differ between a patch and its masked form, whatever its lines look like.
func TestPatchHidesTheSecretsAndNothingElse(t *testing.T) {
	lines := []string{"a\n", "b\r\n", "\n", "password: SECRET\n", "… 3 more\n", "@@ -1 +1 @@\n", "-- a\n", "cut…\n"}
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 40).Draw(t, "lines"), "") + rapid.SampledFrom([]string{"", "end"}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		var plain strings.Builder
		plain.WriteString("diff --git a/a b/a\n--- a/a\n+++ b/a\n")
		if err := linediff.Unified(&plain, []byte(before), []byte(after), 3); err != nil {
			t.Fatal(err)
		}
		if got, want := pairOf("a", before, after).Patch(plain.String()), strings.ReplaceAll(plain.String(), "SECRET", "[masked]"); got != want {
			t.Fatalf("got\n%swant\n%s", got, want)
		}
	})
}

func TestASuspectsHunkStaysShort(t *testing.T) {
	long := "token: SECRET123 # " + strings.Repeat("x", 50)
	p := pairOf("a", "a\r\nb\r\nc\r\nsecret: SECRET\r\n", long+"\r\nsecret: SECRET\r\n")
	got := p.Patch("@@ -1,4 +1,2 @@\n-a\n-… 2 more\n+" + long[:20] + "…\n secret: SECRET\n+SECRET past the end\n")
	if want := "@@ -1,4 +1,2 @@\n-a\n-… 2 more\n+token: [masked] # xx…\n secret: [masked]\n+[masked]\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestTheEndOfAKeyIsKnownByItsLastLine(t *testing.T) {
	for text, want := range map[string]string{
		"abc==\r\n-----END RSA PRIVATE KEY-----\n": "[masked]\r\n-----END RSA PRIVATE KEY-----\n",
		"abc==\n-----END CERTIFICATE-----\n":       "abc==\n-----END CERTIFICATE-----\n",
	} {
		if got := Ordinary.Mask(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
