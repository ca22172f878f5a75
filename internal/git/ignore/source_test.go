package ignore

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf16"
)

func wide(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestOwnFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	little, big := binary.LittleEndian, binary.BigEndian
	for name, text := range map[string]string{
		"UTF-16LE":         wide(little, "\ufeffé\r\n上\r\n*.log\r\n"),
		"UTF-16BE":         wide(big, "\ufeffé\n*.log\n上\n"),
		"no last newline":  wide(big, "\ufeffé\n*.log\n上"),
		"UTF-8 with a BOM": "\ufeffé\r\n上\r\n*.log",
		"Latin-1 comment":  "# caf\xe9\né\n上\n*.log",
		"CR line ends":     "# notes\ré\r上\r*.log\r",
		"UTF-16 with CR":   wide(little, "\ufeffé\r上\r*.log"),
	} {
		rules := New(Base{}).With(Source{Own, "", text})
		for path, want := range map[string]Verdict{"é": ByOwn, "上": ByOwn, "a.log": ByOwn, "a.txt": Covered} {
			if got := rules.Match(path, false); got != want {
				t.Errorf("%s: %s gets verdict %d, want %d", name, path, got, want)
			}
		}
	}
}

func TestAnOwnFileThatCannotBeReadIsRefused(t *testing.T) {
	little, big := binary.LittleEndian, binary.BigEndian
	holding := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o644) }
	}
	for name, c := range map[string]struct {
		create func(path string) error
		want   string
	}{
		"UTF-16LE, no BOM":   {holding(wide(little, "a\r\n")), "NUL bytes"},
		"UTF-16BE, no BOM":   {holding(wide(big, "a\n")), "NUL bytes"},
		"UTF-32":             {holding("\xff\xfe\x00\x00a\x00\x00\x00"), "NUL bytes"},
		"UTF-16 after UTF-8": {holding("a\n" + wide(little, "b\r\n")), "save it as UTF-8"},
		"UTF-8 after UTF-16": {holding(wide(little, "\ufeffa\r\n") + "key\n"), "save all of it as UTF-8"},
		"too long":           {holding(strings.Repeat("a", MaxFileSize+1)), "over the limit of 4 MiB; shorten it"},
		"a folder":           {func(path string) error { return os.Mkdir(path, 0o755) }, "it is a folder"},
		"a link":             {func(path string) error { return os.Symlink("rules", path) }, "symbolic link"},
		"a pipe":             {func(path string) error { return syscall.Mkfifo(path, 0o644) }, "not a regular file"},
	} {
		path := filepath.Join(t.TempDir(), ".tmignore")
		if err := c.create(path); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadFile(Own, path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}

func TestGitsFilesAreReadAsGitReadsThem(t *testing.T) {
	for _, text := range []string{wide(binary.LittleEndian, "\ufeffé\r\n"), wide(binary.BigEndian, "\ufeffé"), "é\rb\r"} {
		if New(Base{}).With(Source{Git, "", text}).Match("é", false) != Covered {
			t.Errorf("%q matches", text)
		}
	}
}
