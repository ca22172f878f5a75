package term

import (
	"strconv"
	"strings"
	"time"
)

// Count gives a number with its noun, which must have a regular plural:
// "1 file", "2 files", "3 branches".
func Count(n int, noun string) string {
	if n != 1 {
		noun = plural(noun)
	}
	return strconv.Itoa(n) + " " + noun
}

func plural(noun string) string {
	for _, ending := range []string{"s", "x", "ch", "sh"} {
		if strings.HasSuffix(noun, ending) {
			return noun + "es"
		}
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && strings.LastIndexAny(stem, "aeiou") != len(stem)-1 {
		return stem + "ies"
	}
	return noun + "s"
}

// Ago says roughly how long ago t was: "just now", "5 minutes ago".
func Ago(t time.Time) string {
	const day = 24 * time.Hour
	switch d := time.Since(t); {
	case t.IsZero():
		return "never"
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return Count(int(d/time.Minute), "minute") + " ago"
	case d < day:
		return Count(int(d/time.Hour), "hour") + " ago"
	default:
		return Count(int(d/day), "day") + " ago"
	}
}
