package patch

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"timemachine/internal/base/words"
)

// quote spells a name as git does with core.quotePath off: in C-style quotes
// if need be, but with the letters of other scripts left readable.
func quote(name string) string {
	const special, letters = "\a\b\t\n\v\f\r\"\\", `abtnvfr"\`
	var b strings.Builder
	for rest := name; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch i := strings.IndexByte(special, rest[0]); {
		case i >= 0:
			b.WriteString(`\` + letters[i:i+1])
		case words.IsControl(r), r == utf8.RuneError && size == 1:
			for _, c := range []byte(rest[:size]) {
				fmt.Fprintf(&b, `\%03o`, c)
			}
		default:
			b.WriteString(rest[:size])
		}
		rest = rest[size:]
	}
	// git cannot read back a bare name in which a folder ends with a space.
	if b.Len() == len(name) && !strings.Contains(name, " /") {
		return name
	}
	return `"` + b.String() + `"`
}
