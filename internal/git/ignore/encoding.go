package ignore

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// clean turns the text of a .tmignore, however it was saved, into UTF-8 with LF
// line ends. Git's own files never pass through it, since git would not.
func clean(text string) string {
	plain, wide, order := splitWide(text)
	// A shell's >> adds UTF-8 lines to what PowerShell wrote.
	added := ""
	if last := strings.LastIndex(wide, "\n\x00"); last >= 0 && order == binary.LittleEndian && strings.HasSuffix(wide, "\n") {
		wide, added = wide[:last+2], wide[last+2:]
	}
	data := []byte(wide)
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return strings.ReplaceAll(plain+string(utf16.Decode(units))+added, "\r", "\n")
}

// splitWide finds where UTF-16 begins. PowerShell's > starts it with a byte order
// mark, and its >> adds lines without one to whatever the file held.
func splitWide(text string) (plain, wide string, order binary.ByteOrder) {
	switch {
	case strings.HasPrefix(text, "\xff\xfe"):
		return "", text[2:], binary.LittleEndian
	case strings.HasPrefix(text, "\xfe\xff"):
		return "", text[2:], binary.BigEndian
	case strings.Contains(text, "\r\x00\n\x00"):
		start := strings.LastIndexByte(text[:strings.IndexByte(text, 0)], '\n') + 1
		return text[:start], text[start:], binary.LittleEndian
	}
	return text, "", nil
}
