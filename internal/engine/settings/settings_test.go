package settings

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf16"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// isolate gives the test a home of its own and clears the settings' variables.
func isolate(t testing.TB) (home, dir string) {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TM_") || strings.HasPrefix(name, "CLAUDE_") {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", home)
	return home, filepath.Join(home, ".claude", "time-machine")
}

func loadFile(t testing.TB, dir, text string) Settings {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, configFile), []byte(text), 0o600))
	return Load()
}

func defaultsAt(home, dir string) Settings {
	s := defaults()
	s.Home, s.Dir, s.StoreDir = home, dir, dir
	return s
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

const sample = `// Réglages
{
  "storeDir": "~/store", "workspace": "/src/app/",
  "retention_days": 0, /* for ever */
  "max-store-size": "1.5GiB", "MAXFILESIZE": "50 MB",
  "ignored": ["*.log", "a,b",],
  "autoSnapshot": "off", "skipSearchBash": 1, "recordModelOutput": "True", "watch": false, "cleanUntracked": "no",
  "timeoutSeconds": 2.5, "maxCheckpoints": "7", "maxDiffChars": 1e3, "modelTools": "Rollback", "watchWith": "Watchman",
}
// the end`

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	home, dir := isolate(t)
	want := Settings{
		Home: home, Dir: dir, StoreDir: home + "/store", Workspace: "/src/app", MaxStoreSize: 3 << 29, MaxFileSize: 50e6,
		Ignored: []string{"*.log", "a,b"}, SkipSearchBash: true, RecordModelOutput: true, Timeout: 2500 * time.Millisecond,
		MaxCheckpoints: 7, MaxDiffChars: 1000, ModelTools: "rollback", WatchWith: "watchman",
	}
	for name, text := range map[string]string{
		"plain": sample, "BOM": "\ufeff" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "CR": strings.ReplaceAll(sample, "\n", "\r"),
		"Latin-1": strings.ReplaceAll(sample, "é", "\xe9"), "UTF-16LE": inUTF16("\ufeff"+sample, binary.LittleEndian),
		"UTF-16BE": inUTF16("\ufeff"+sample, binary.BigEndian),
	} {
		same(t, name, loadFile(t, dir, text), want)
	}
	for _, text := range []string{"", "\ufeff", " \n", "// nothing", "/* a */\n", "{}", `{"watch": null, "storeDir": "", "$schema": "x"}`} {
		same(t, text, loadFile(t, dir, text), defaultsAt(home, dir))
	}
}

func TestProblemsAreNamedAndNotApplied(t *testing.T) {
	home, dir := isolate(t)
	for text, message := range map[string]string{
		"{\n\"retension_days\": 1}":              `config.jsonc:2: retension_days: unknown key; did you mean "retentionDays"?`,
		`{"colour\u001b": 1}`:                    `"colour\x1b": unknown key; the keys are storeDir, `,
		`{"retentionDays": -1}`:                  "retentionDays: -1 is not a whole number from 0",
		`{"retentionDays": 1.5}`:                 "1.5 is not a whole number",
		`{"retentionDays": 1e30}`:                "1e30 is not a whole number",
		`{"maxFileSize": "1,5 GB"}`:              `"1,5 GB" is not a size`,
		`{"maxFileSize": "9999999 PiB"}`:         "is not a size",
		`{"maxFileSize": "5 parsecs"}`:           "is not a size",
		`{"maxStoreSize": 0}`:                    "0 is not a size above zero",
		`{"timeoutSeconds": "NaN"}`:              `"NaN" is not a time`,
		`{"watch": "maybe"}`:                     "use true or false",
		`{"modelTools": "rolback"}`:              `did you mean "rollback"?`,
		`{"ignored": ["a", 1]}`:                  `["a", 1] is not a list of patterns`,
		`{"storeDir": 5}`:                        "5 is not a path",
		`{"workspace": "src"}`:                   `"src" is a relative path`,
		"{\"workspace\": \"/caf\xe9\"}":          "save the file as UTF-8",
		"{\"watch\": false,\n\"WATCH\": true}":   "config.jsonc:2: watch: also set on line 1",
		"{\r\n\"watch\": false\r\n\"a\": 1}":     "config.jsonc: line 3, column 1: invalid character",
		inUTF16("{}", binary.LittleEndian):       "UTF-16 without a byte order mark does; save it as UTF-8",
		`{"watch": false`:                        "unexpected EOF",
		"[]":                                     "must hold one object",
		strings.Repeat("[", maxFileBytes):        "brackets",
		strings.Repeat(" ", maxFileBytes) + "{}": "over the limit of 1 MiB",
	} {
		got := loadFile(t, dir, text)
		if len(got.Problems) != 1 || !strings.Contains(got.Problems[0].String(), message) {
			t.Errorf("%.40q gives %v, want %s", text, got.Problems, message)
		}
		got.Problems = nil
		same(t, message, got, defaultsAt(home, dir))
	}
}

func TestNamedPipeDoesNotHang(t *testing.T) {
	_, dir := isolate(t)
	must(t, os.MkdirAll(dir, 0o700))
	must(t, syscall.Mkfifo(filepath.Join(dir, configFile), 0o600))
	if got := Load().Problems; len(got) != 1 || !strings.Contains(got[0].Message, "not a regular file") {
		t.Errorf("problems: %v", got)
	}
}

func TestStrongestGoodValueWins(t *testing.T) {
	_, dir := isolate(t)
	t.Setenv("TM_SESSION", "abc")
	same(t, "file", loadFile(t, dir, `{"retentionDays": 1}`).RetentionDays, 1)
	t.Setenv("CLAUDE_PLUGIN_OPTION_RETENTION_DAYS", "2")
	same(t, "option", Load().RetentionDays, 2)
	t.Setenv("TM_RETENTION_DAYS", "3")
	same(t, "variable", Load().RetentionDays, 3)
	t.Setenv("TM_RETENTION_DAYS", "soon")
	same(t, "bad variable", Load().RetentionDays, 2)
	same(t, "problems", Load().Problems, []Problem{{"TM_RETENTION_DAYS", "retentionDays", `"soon" is not a whole number from 0 to 100000; use digits only`}})
}

func TestIgnoredAsText(t *testing.T) {
	isolate(t)
	for text, want := range map[string][]string{
		"*.log, dist/,": {"*.log", "dist/"}, "a\r\n\r\n!b": {"a", "!b"}, `[a,b].c,d\,e`: {"[a,b].c", `d\,e`}, `["a", "b,c"]`: {"a", "b,c"},
	} {
		t.Setenv("TM_IGNORED", text)
		same(t, text, Load().Ignored, want)
	}
}

func TestFolders(t *testing.T) {
	home, dir := isolate(t)
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(home, link))
	t.Setenv("HOME", link)
	same(t, "linked home", Load(), defaultsAt(home, dir))

	s := loadFile(t, dir, `{"storeDir": "store"}`)
	same(t, "relative store", []string{s.StoreDir, s.StoreDirProblem},
		[]string{dir, dir + `/config.jsonc:1: storeDir: "store" is a relative path; start it with / or ~/`})
	t.Setenv("TM_STORE_DIR", "/store")
	s = Load()
	same(t, "overridden", []string{s.Dir, s.StoreDir, s.StoreDirProblem}, []string{dir, "/store", ""})
	t.Setenv("TM_STORE_DIR", "")

	t.Setenv("CLAUDE_CONFIG_DIR", home+"/other")
	same(t, "moved", Load(), defaultsAt(home, home+"/other/time-machine"))
	t.Setenv("CLAUDE_CONFIG_DIR", "")

	t.Setenv("HOME", "")
	s = Load()
	same(t, "no home", []any{s.Dir, s.StoreDir, len(s.Problems)}, []any{"", "", 1})
}

func TestMirror(t *testing.T) {
	_, dir := isolate(t)
	stat := func(path string) os.FileInfo {
		info, err := os.Stat(path)
		must(t, err)
		return info
	}
	path := filepath.Join(dir, MirrorFile)
	t.Setenv("CLAUDE_PLUGIN_ROOT", "/plugin")
	t.Setenv("CLAUDE_PLUGIN_OPTION_RETENTIONDAYS", "2")
	must(t, Load().MirrorOptions())
	first := stat(path)
	same(t, "modes", []os.FileMode{first.Mode().Perm(), stat(dir).Mode().Perm()}, []os.FileMode{0o600, 0o700})
	must(t, Load().MirrorOptions())
	same(t, "left alone", os.SameFile(first, stat(path)), true)

	t.Setenv("CLAUDE_PLUGIN_ROOT", "")
	t.Setenv("CLAUDE_PLUGIN_OPTION_RETENTIONDAYS", "")
	must(t, Load().MirrorOptions())
	same(t, "in a shell", loadFile(t, dir, `{"retentionDays": 1}`).RetentionDays, 2)

	t.Setenv("CLAUDE_PLUGIN_ROOT", "/plugin")
	same(t, "in a hook, once unset", Load().RetentionDays, 1)
	must(t, Load().MirrorOptions())
	t.Setenv("CLAUDE_PLUGIN_ROOT", "")
	same(t, "in a shell, once unset", Load().RetentionDays, 1)
}

func TestDocsListEveryKeyAndDefault(t *testing.T) {
	page, err := os.ReadFile("../../../docs/settings.md")
	must(t, err)
	rows := regexp.MustCompile("(?m)^\\| `(\\w+)` \\| `(TM_\\w+)` \\| (?:`(.*?)`)?").FindAllStringSubmatch(string(page), -1)
	if len(rows) != len(keys) {
		t.Fatalf("%d rows for %d keys", len(rows), len(keys))
	}
	var documented Settings
	for i, row := range rows {
		same(t, "row", row[1:3], []string{keys[i].name, keys[i].variable})
		same(t, "variable", keys[i].variable, "TM_"+strings.ToUpper(regexp.MustCompile("[A-Z]").ReplaceAllString(keys[i].name, "_$0")))
		documented.apply("docs", &keys[i], value{text: row[3]})
	}
	documented.KeepIgnoredFrom = ""
	same(t, "defaults", documented, defaults())
}

func FuzzFile(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(inUTF16(sample, binary.BigEndian)))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := defaultsAt("/home", "/home/store")
		if err := s.applyFile(configFile, data); err != nil {
			same(t, "after a refusal", s, defaultsAt("/home", "/home/store"))
		}
		if s.RetentionDays < 0 || s.MaxFileSize <= 0 || s.MaxStoreSize <= 0 || s.Timeout <= 0 || s.MaxCheckpoints <= 0 || !filepath.IsAbs(s.StoreDir) {
			t.Errorf("unusable settings: %+v", s)
		}
		for _, problem := range s.Problems {
			if strings.ContainsAny(problem.String(), "\n\x1b") {
				t.Errorf("not safe to print: %q", problem)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	_, dir := isolate(b)
	run := func(b *testing.B) {
		for b.Loop() {
			Load()
		}
	}
	b.Run("no file", run)
	loadFile(b, dir, sample)
	b.Run("every key", run)
}
