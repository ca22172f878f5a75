package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/secret"
	"timemachine/internal/base/shell"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// MaxResult is how much of a result a step keeps, in bytes.
const MaxResult = 2 << 10

// How much of an input is kept, in bytes.
const (
	maxField  = 4 << 10
	maxInput  = 64 << 10
	maxTarget = 300
	maxName   = 200
	maxDepth  = 32
)

// newCall describes a call from its input. Nothing unmasked stays in it but the
// path of the file that it names.
func (r *Recorder) newCall(c event.Call, cwd, agent string) timeline.Call {
	input, canonical := DecodeInput(c.Input)
	fields, _ := input.(map[string]any)
	text := func(name string) string { s, _ := fields[name].(string); return s }

	call := timeline.Call{Writes: event.Writes(c.Tool)}
	step := &call.Step
	step.Kind, step.Tool, step.Agent = timeline.Tool, head(c.Tool, maxName), head(agent, maxName)
	step.CallID, step.Cwd = callID(c), r.relative(cwd)
	if input != nil {
		t := trimmer{room: maxInput}
		step.Input = encode(t.trim(input, false, 0))
		step.InputHash, step.InputLen, step.Lossy = Hash(canonical), len(canonical), t.lossy
	}
	for _, name := range [...]string{"command", "file_path", "notebook_path", "pattern", "url", "query", "description", "skill", "path", "name"} {
		target := text(name)
		if target == "" {
			continue
		}
		if strings.HasSuffix(name, "path") && filepath.IsAbs(target) && len(target) < maxField {
			if rel := r.relative(store.Resolve(target)); rel != "" {
				target = rel
			}
		}
		step.Target = head(strings.TrimSpace(target), maxTarget)
		break
	}
	if field := event.FileField(c.Tool); field != "" && text(field) != "" && len(text(field)) < maxField {
		if call.File = text(field); !filepath.IsAbs(call.File) {
			call.File = filepath.Join(cwd, call.File)
		}
		call.File = written(call.File)
	}
	if c.Tool == event.Bash && r.Store.Settings.SkipSearchBash && shell.OnlyReads(text("command")) {
		call.Writes = false
	}
	return call
}

// written returns the file that a write to path changes. Through a dangling
// symlink, that is the one it makes.
func written(path string) string {
	const maxLinks = 8
	for range maxLinks {
		path = store.Resolve(path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = filepath.Join(filepath.Dir(path), target); filepath.IsAbs(target) {
			path = target
		}
	}
	return path
}

// callID pairs the events of a call that has no id by what it asks for.
func callID(c event.Call) string {
	if c.ID != "" && len(c.ID) <= maxName {
		return c.ID
	}
	_, canonical := DecodeInput(c.Input)
	return unnamedPrefix + Hash(append([]byte(c.ID+c.Tool), canonical...))[:16]
}

const unnamedPrefix = "unnamed-"

func (r *Recorder) relative(path string) string {
	if rel, ok := r.Store.Rel(path); ok {
		return rel
	}
	return path
}

// DecodeInput returns a call's input and the form that its hash is taken of:
// compact, with sorted keys, so that any faithful copy has the same hash.
func DecodeInput(raw json.RawMessage) (input any, canonical []byte) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&input) != nil {
		return nil, nil
	}
	return input, encode(input)
}

// Hash is the SHA-256 that steps keep of their input and their result.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func encode(decoded any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(decoded) // what came out of JSON goes back in
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// head masks text and then cuts it.
func head(text string, limit int) string {
	kept, _, _ := secret.MaskHead(text, limit)
	return kept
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
			return secret.Marker
		}
		return t.text(v, maxField)
	case json.Number:
		if isSecret || len(v) > maxName {
			t.lossy = true
			return secret.Marker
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
			kept[t.text(key, maxName)] = t.trim(v[key], isSecret || secret.IsSecretName(key) || strings.EqualFold(key, "value") && secret.IsSecretName(name), depth+1)
		}
		return kept
	}
	return value
}

// isSecretFlag reports whether a word in a list of arguments, such as --token, announces a secret.
func isSecretFlag(word any) bool {
	flag, _ := word.(string)
	return strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && secret.IsSecretName(strings.TrimLeft(flag, "-"))
}

func (t *trimmer) text(s string, limit int) string {
	kept, masked, cut := secret.MaskHead(s, limit)
	t.room -= len(kept)
	t.lossy = t.lossy || masked || cut
	return kept
}

func (t *trimmer) full() bool {
	t.lossy = t.lossy || t.room <= 0
	return t.room <= 0
}

// conclude notes how a call ended.
func conclude(call *timeline.Call, o event.Outcome) {
	step := &call.Step
	step.Status, step.Exit, step.DurationMS, step.Spawned = o.Status, o.Exit, o.DurationMS, head(o.Spawned, maxName)
	step.Result, step.ResultLen, step.ResultHash = head(o.Text, MaxResult), len(o.Text), Hash([]byte(o.Text))
}
