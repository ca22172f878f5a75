package secret

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// How much of a JSON value is kept, in bytes and in levels.
const (
	maxValue = 4 << 10
	maxKey   = 200
	maxJSON  = 64 << 10
	maxDepth = 32
)

// MaskJSON masks and cuts a decoded JSON value, and reports whether it had to.
func MaskJSON(value any) (kept any, lossy bool) {
	t := trimmer{room: maxJSON}
	kept = t.trim(value, false, 0)
	return kept, t.lossy
}

// trimmer masks and cuts an input, and notes whether it had to.
type trimmer struct {
	room  int
	lossy bool
}

// valueCost is what a value takes of the room even when it holds no text.
const valueCost = 8

func (t *trimmer) trim(value any, isSecret bool, depth int) any {
	if t.room -= valueCost; depth > maxDepth {
		t.lossy = true
		return nil
	}
	switch v := value.(type) {
	case string:
		if isSecret && v != "" {
			t.lossy = true
			return Marker
		}
		return t.text(v, maxValue)
	case json.Number:
		if isSecret || len(v) > maxKey {
			t.lossy = true
			return Marker
		}
	case []any:
		kept := []any{}
		for i, item := range v {
			if t.full() {
				break
			}
			kept = append(kept, t.trim(item, isSecret || i > 0 && isSecretFlag(v[i-1]), depth+1))
		}
		return kept
	case map[string]any:
		kept := map[string]any{}
		// A pair such as {"name": "DB_PASSWORD", "value": …} names its secret beside it.
		var name string
		for _, key := range [...]string{"name", "key", "Name", "Key"} {
			if text, ok := v[key].(string); ok {
				name = text
			}
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if t.full() {
				break
			}
			kept[t.text(key, maxKey)] = t.trim(v[key], isSecret || IsSecretName(key) || strings.EqualFold(key, "value") && IsSecretName(name), depth+1)
		}
		return kept
	}
	return value
}

// isSecretFlag reports whether a word in a list of arguments, such as --token, announces a secret.
func isSecretFlag(word any) bool {
	flag, _ := word.(string)
	return strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && IsSecretName(strings.TrimLeft(flag, "-"))
}

func (t *trimmer) text(s string, limit int) string {
	kept, masked, cut := MaskHead(s, limit)
	t.room -= len(kept)
	t.lossy = t.lossy || masked || cut
	return kept
}

func (t *trimmer) full() bool {
	t.lossy = t.lossy || t.room <= 0
	return t.room <= 0
}
