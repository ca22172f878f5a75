package testrun

import (
	"strconv"
	"strings"
)

// A tapResult is a line such as "not ok 3 - name # TODO why".
type tapResult struct {
	name string
	fate Fate
}

func parseTAP(line string) (tapResult, bool) {
	text, bad := strings.CutPrefix(strings.TrimSpace(line), "not ")
	if text != "ok" && !strings.HasPrefix(text, "ok ") || strings.HasPrefix(text, "ok  \t") { // the last is go's
		return tapResult{}, false
	}
	n, rest, _ := number(strings.TrimSpace(text[len("ok"):]))
	name, directive, _ := strings.Cut(" "+strings.TrimSpace(rest), " # ")
	result := tapResult{unescapeTAP(strings.TrimPrefix(strings.TrimSpace(name), "- ")), Passed}
	switch {
	case hasPrefix(strings.ToLower(directive), "skip", "todo"):
		result.fate = Skipped
	case bad:
		result.fate = Failed
	}
	if result.name == "" && n > 0 {
		result.name = "test " + strconv.Itoa(n)
	}
	return result, true
}

func unescapeTAP(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, `\#`, "#"), `\\`, `\`)
}

func rollTAP(lines []string, note noter) {
	for _, line := range lines {
		if result, ok := parseTAP(line); ok && result.fate != Failed {
			note(result.name, result.fate)
		}
	}
}
