package configfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// blankJSON reports whether text holds at most comments.
func blankJSON(text string) bool {
	_, err := hujson.Parse([]byte(text + "\n{}"))
	return err == nil
}

func decodeJSON(text string) (map[string]any, error) {
	if blankJSON(text) {
		return map[string]any{}, nil
	}
	plain, err := hujson.Standardize([]byte(text + "\n")) // a last comment needs its line end
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var value any
	if err := json.Unmarshal(plain, &value); err != nil {
		return nil, err
	}
	if object, ok := value.(map[string]any); ok {
		return object, nil
	}
	return nil, errors.New("line 1: it should hold one object, in { }")
}

// parse gives offsets into Text, for which spaces stand in for the byte order mark.
func (f *File) parse() (*hujson.Value, error) {
	text := strings.TrimPrefix(f.Text, bom)
	root, err := hujson.Parse([]byte(strings.Repeat(" ", len(f.Text)-len(text)) + text + "\n"))
	return &root, err
}

// element is a member of an object or an item of a list. For an item, first is the value.
type element struct {
	key          string
	first, value *hujson.Value
}

// comma is the offset of the comma after the element, or -1.
func (e element) comma(text string) int {
	if at := e.value.EndOffset + len(e.value.AfterExtra); text[at] == ',' {
		return at
	}
	return -1
}

func elements(container *hujson.Value) (all []element) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			m := &c.Members[i]
			all = append(all, element{m.Name.Value.(hujson.Literal).String(), &m.Name, &m.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			all = append(all, element{strconv.Itoa(i), &c.Elements[i], &c.Elements[i]})
		}
	}
	return all
}

// descend follows keys as far as they go. Of a key that is there twice, the last counts.
func descend(at *hujson.Value, keys []string) (reached *hujson.Value, rest []string) {
	for depth, key := range keys {
		all := elements(at)
		slices.Reverse(all)
		i := slices.IndexFunc(all, func(e element) bool { return e.key == key })
		if i < 0 {
			return at, keys[depth:]
		}
		at = all[i].value
	}
	return at, nil
}

func (f *File) addJSON(keys []string, value any, asItem bool) error {
	root, err := f.parse()
	if err != nil {
		return err
	}
	container, missing := descend(root, keys)
	kind, want, name := hujson.Kind('['), "a list, in [ ]", ""
	if len(missing) > 0 {
		kind, want, name = '{', "an object, in { }", Encode(missing[0], "")+": "
		if asItem {
			value = []any{value}
		}
		for _, key := range slices.Backward(missing[1:]) {
			value = map[string]any{key: value}
		}
	}
	if container.Value.Kind() != kind {
		line := 1 + strings.Count(f.Text[:container.StartOffset], "\n")
		return fmt.Errorf("line %d: %s should be %s", line, strings.Join(keys[:len(keys)-len(missing)], "."), want)
	}
	unit := "  "
	if top := elements(root); len(top) > 0 {
		unit = cmp.Or(f.indentAt(top[0].first.StartOffset), unit)
	}
	f.insert(container, name, value, unit)
	return nil
}

// insert adds a last element, below any comments, and laid out like its neighbours. removeJSON is its inverse.
func (f *File) insert(container *hujson.Value, name string, value any, unit string) {
	inner := f.Text[container.StartOffset : container.EndOffset-1]
	at := container.StartOffset + len(strings.TrimRight(inner, " \t\r\n"))
	at += max(0, strings.IndexAny(f.Text[at:container.EndOffset], "\r\n"))
	outer := f.eol() + f.indentAt(container.StartOffset)
	lines := func(lead string) string { return lead + name + strings.ReplaceAll(Encode(value, unit), "\n", lead) }

	all := elements(container)
	if len(all) == 0 {
		f.Text = f.Text[:at] + lines(outer+unit) + outer + f.Text[at:]
		return
	}
	last, added := all[len(all)-1], " "+name+Encode(value, "")
	if strings.Contains(inner, "\n") {
		added = lines(f.eol() + f.indentAt(last.first.StartOffset))
	}
	if end := last.value.EndOffset; last.comma(f.Text) < 0 {
		f.Text = f.Text[:end] + "," + f.Text[end:at] + added + f.Text[at:]
	} else {
		f.Text = f.Text[:at] + added + "," + f.Text[at:]
	}
}

func (f *File) removeJSON(path []string) error {
	root, err := f.parse()
	if err != nil {
		return err
	}
	target, missing := descend(root, path)
	if len(missing) > 0 {
		return nil
	}
	container, _ := descend(root, path[:len(path)-1])
	all := elements(container)
	i := slices.IndexFunc(all, func(e element) bool { return e.value == target })
	start, end := all[i].first.StartOffset, target.EndOffset
	head, tail := f.Text[:start-len(all[i].first.BeforeExtra)], f.Text[end:]
	switch comma := all[i].comma(f.Text); {
	case comma >= 0:
		tail = f.Text[end:comma] + f.Text[comma+1:]
	case i > 0:
		comma = all[i-1].comma(f.Text)
		head = head[:comma] + head[comma+1:]
	default:
		tail = strings.TrimPrefix(tail, f.eol()+f.indentAt(container.StartOffset))
	}
	before := f.Text[start-len(all[i].first.BeforeExtra) : start]
	kept := strings.TrimRight(before, " \t")
	if rest, ok := strings.CutSuffix(kept, "\n"); ok {
		kept = strings.TrimSuffix(rest, "\r")
	}
	// A comment that runs to the end of its line must not swallow what follows.
	restOfLine, _, _ := strings.Cut(tail, "\n")
	if _, err := hujson.Parse([]byte("[" + kept + "]")); err != nil && strings.TrimSpace(restOfLine) != "" {
		kept = before
	}
	f.Text = head + kept + tail
	return nil
}

// indentAt is the white space that begins the line of offset.
func (f *File) indentAt(offset int) string {
	line := f.Text[strings.LastIndexByte(f.Text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
