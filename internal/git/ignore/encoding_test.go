package ignore

import (
	"encoding/binary"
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
		"UTF-16LE":            wide(little, "\ufeffé\r\n上\r\n*.log\r\n"),
		"UTF-16BE":            wide(big, "\ufeffé\n*.log\n上\n"),
		"no last newline":     wide(big, "\ufeffé\n*.log\n上"),
		"no byte order mark":  wide(little, "é\r\n上\r\n*.log\r\n"),
		"UTF-16 after UTF-8":  "é\n" + wide(little, "*.log\r\n上\r\n"),
		"UTF-8 after UTF-16":  wide(little, "\ufeffé\r\n") + "上\n*.log\n",
		"UTF-8 on both sides": "é\n" + wide(little, "*.log\r\n") + "上\n",
		"CR line ends":        "# notes\ré\r上\r*.log\r",
		"UTF-16 with CR":      wide(little, "\ufeffé\r上\r*.log"),
	} {
		rules := New(Base{}).With(Source{Own, "", text})
		for path, want := range map[string]Verdict{"é": ByOwn, "上": ByOwn, "a.log": ByOwn, "a.txt": Covered} {
			if got := rules.Match(path, false); got != want {
				t.Errorf("%s: %s gets verdict %d, want %d", name, path, got, want)
			}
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
