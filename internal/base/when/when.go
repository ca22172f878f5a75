// Package when reads a time as a person types it.
package when

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"timemachine/internal/base/fail"
)

// Parse reads 12:00, yesterday 12:00, 2h, 2026-01-05 10:00:30 and RFC 3339, with or without
// a leading @. A time without a zone is in that of now. A day alone is its first moment.
func Parse(text string, now time.Time) (time.Time, error) {
	t, _, err := parse(text, now)
	return t, err
}

// ParseEnd is Parse, except that a day alone is its last moment.
func ParseEnd(text string, now time.Time) (time.Time, error) {
	t, wholeDay, err := parse(text, now)
	if wholeDay {
		t = t.AddDate(0, 0, 1).Add(-time.Nanosecond)
	}
	return t, err
}

// Continues reports whether next is the rest of a time that a shell split at a space, as in "@yesterday 12:00".
func Continues(begun, next string) bool {
	_, wholeDay, _ := parse(begun, time.Now())
	_, _, err := parse(begun+" "+next, time.Now())
	return err == nil && (wholeDay || strings.Contains(next, ":")) && strings.TrimSpace(next) != ""
}

func parse(text string, now time.Time) (t time.Time, wholeDay bool, err error) {
	clean := strings.ToUpper(strings.Join(strings.Fields(strings.TrimPrefix(text, "@")), " "))
	if t, ok := ago(clean, now); ok {
		return t, false, nil
	}
	day, clock := splitDay(clean, now)
	if clock == "" && clean != "" {
		if t, err := time.ParseInLocation(time.DateOnly, day, now.Location()); err == nil {
			return t, true, nil
		}
	}
	clock = strings.NewReplacer("NOON", "12:00", "MIDNIGHT", "00:00", "UTC", "Z", " ", "").Replace(clock)
	for _, layout := range []string{"15:04", "15:04:05", "3PM", "3:04PM"} {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			if t, err := time.ParseInLocation(time.DateOnly+" "+layout+zone, day+" "+clock, now.Location()); err == nil {
				return t, false, nil
			}
		}
	}
	return t, false, fail.Usage("%.80q is not a time", text).Hint("write it as 12:00, yesterday 12:00, 2h (that long ago) or 2026-01-05 10:00:30")
}

// splitDay returns the day as a date, which is today's if text names none, and the rest of text.
func splitDay(text string, now time.Time) (day, clock string) {
	word, rest, _ := strings.Cut(text, " ")
	switch n := len(time.DateOnly); {
	case word == "TODAY":
		return now.Format(time.DateOnly), rest
	case word == "YESTERDAY":
		return now.AddDate(0, 0, -1).Format(time.DateOnly), rest
	case len(word) == n && word[4] == '-':
		return word, rest
	case len(word) > n+1 && word[n] == 'T':
		return text[:n], text[n+1:]
	}
	return now.Format(time.DateOnly), text
}

var (
	// Five digits of weeks are still within a time.Time's range. The recorder links this
	// package, so nothing is compiled at start-up.
	amount = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d{1,5}(?:\.\d+)?) ?([A-Z]+) ?`) })
	units  = map[string]int{
		"S": 1, "SEC": 1, "SECOND": 1, "M": 60, "MIN": 60, "MINUTE": 60, "H": 3600, "HOUR": 3600,
		"D": 86400, "DAY": 86400, "W": 604800, "WEEK": 604800,
	}
)

// ago reads 2H, 1H30M and 3 DAYS AGO.
func ago(text string, now time.Time) (time.Time, bool) {
	seconds := 0.0
	for text = strings.TrimSuffix(text, " AGO"); ; {
		m := amount().FindStringSubmatch(text)
		if m == nil {
			return now, false
		}
		name := m[2]
		if len(name) > len("MS") {
			name = strings.TrimSuffix(name, "S")
		}
		n, err := strconv.ParseFloat(m[1], 64)
		if err != nil || units[name] == 0 {
			return now, false
		}
		seconds += n * float64(units[name])
		if text = text[len(m[0]):]; text == "" {
			return time.Unix(now.Unix()-int64(seconds), int64(now.Nanosecond())).In(now.Location()), true
		}
	}
}
