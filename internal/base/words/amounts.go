package words

import (
	"math"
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

// Size writes a number of bytes for people: "512 B", "1.5 MiB", "5 GiB".
func Size(size int64) string {
	if -1024 < size && size < 1024 {
		return strconv.FormatInt(size, 10) + " B"
	}
	n, power := float64(size)/1024, 0
	for math.Abs(n) >= 1023.95 { // what would round to 1024 is 1 of the next unit
		n, power = n/1024, power+1
	}
	return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") + " " + "KMGTPE"[power:power+1] + "iB"
}
