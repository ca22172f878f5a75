package hookup

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/setup/configfile"
)

func same(a, b any) bool { return configfile.Encode(plain(a), "") == configfile.Encode(plain(b), "") }

// plain gives a value as it reads back from JSON.
func plain(value any) (read any) {
	_ = json.Unmarshal([]byte(configfile.Encode(value, "")), &read) // else it is nil
	return read
}

// programIn returns the first text in a decoded value that starts one of our programs, if any does.
func programIn(value any) (text string) {
	pathTo(value, func(s string) bool {
		if strings.Contains(s, "/tm-hook") || strings.Contains(s, "/tm-mcp") {
			text = s
		}
		return text != ""
	})
	return text
}

// pathTo finds a text in a decoded value. The path ends at the innermost list item that holds the
// text and has neighbours, so that a hook which the user has put in our group is not taken for ours.
func pathTo(value any, wanted func(string) bool) (path []string, found bool) {
	switch value := value.(type) {
	case string:
		return nil, wanted(value)
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if path, found = pathTo(value[key], wanted); len(path) > 0 {
				return append([]string{key}, path...), true
			} else if found {
				return nil, true
			}
		}
	case []any:
		for i, item := range value {
			if path, found = pathTo(item, wanted); found && (len(path) > 0 || len(value) > 1) {
				return append([]string{strconv.Itoa(i)}, path...), true
			} else if found {
				return nil, true
			}
		}
	}
	return nil, false
}

// find returns where the entry is, also if the user has adjusted it, as by a longer timeout.
// Without a path, taken says that a value of the user's has its key.
func (e Entry) find(values map[string]any) (path []string, taken bool) {
	value, depth := configfile.Lookup(values, e.Keys)
	if depth < len(e.Keys) {
		return nil, false
	}
	program := programIn(plain(e.Value))
	isProgram := func(s string) bool { return s == program && s != "" }
	if e.Kind != Item {
		if _, starts := pathTo(value, isProgram); starts || same(value, e.Value) {
			return e.Keys, false
		}
		return nil, true
	}
	list, _ := value.([]any)
	for i, item := range list {
		if inner, starts := pathTo(item, isProgram); starts || same(item, e.Value) {
			return slices.Concat(e.Keys, []string{strconv.Itoa(i)}, inner), false
		}
	}
	return nil, false
}

// revise edits f's text from the entries that c lists to those wanted, and c with it.
// It returns the members whose keys the user has taken.
func (c *config) revise(f *configfile.File, wanted []Entry) (taken []Entry, err error) {
	if _, err := f.Values(); err != nil {
		return nil, err
	}
	var stale []Entry
	for _, e := range c.Entries {
		if !slices.ContainsFunc(wanted, e.equal) {
			stale = append(stale, e)
		}
	}
	c.Entries = slices.DeleteFunc(c.Entries, func(e Entry) bool { return slices.ContainsFunc(stale, e.equal) })
	if err := c.takeOut(f, stale); err != nil {
		return nil, err
	}
	for _, e := range wanted {
		values, err := f.Values()
		if err != nil {
			return nil, err
		}
		path, isTaken := e.find(values)
		switch {
		case isTaken && e.Kind == Member:
			taken = append(taken, e)
			continue
		case isTaken, path != nil && programIn(plain(e.Value)) == "":
			continue // if it is not listed, the user had it
		case path == nil:
			if err := c.add(f, values, e); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(c.Entries, e.equal) {
			c.Entries = append(c.Entries, e)
		}
	}
	return taken, nil
}

func (e Entry) equal(other Entry) bool { return same(e, other) }

func (c *config) add(f *configfile.File, values map[string]any, e Entry) error {
	if seed := f.Seed(); seed != "" {
		c.Seed, f.Text = seed, f.Text+seed
	}
	containers := len(e.Keys) - 1
	if e.Kind == Item {
		containers++
	}
	for _, depth := configfile.Lookup(values, e.Keys); depth < containers; depth++ {
		c.Made = append(c.Made, e.Keys[:depth+1])
	}
	return f.Add(e.Keys, e.Value, e.Kind == Item)
}

// takeOut removes entries, and then what was made only to hold them.
func (c *config) takeOut(f *configfile.File, entries []Entry) error {
	removeWhere := func(find func(values map[string]any) []string) error {
		values, err := f.Values()
		if path := find(values); err == nil && path != nil {
			return f.Remove(path)
		}
		return err
	}
	removeEntries := func(defaults bool) error {
		for _, e := range slices.Backward(entries) {
			if (e.Kind == Default) != defaults {
				continue
			}
			if err := removeWhere(func(values map[string]any) []string { path, _ := e.find(values); return path }); err != nil {
				return err
			}
		}
		return nil
	}
	// What the user has put in a place of our making may need our defaults, such as the format's version.
	inUse := false
	prune := func() error {
		var made [][]string
		for _, keys := range slices.Backward(c.Made) {
			err := removeWhere(func(values map[string]any) []string {
				value, depth := configfile.Lookup(values, keys)
				if same(value, []any{}) || same(value, map[string]any{}) {
					return keys
				} else if depth == len(keys) {
					made = slices.Insert(made, 0, keys)
					inUse = inUse || !slices.ContainsFunc(entries, func(e Entry) bool { return e.Kind == Default && e.Keys[0] == keys[0] })
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		c.Made = made
		return nil
	}
	if len(entries) == 0 {
		return nil
	}
	if err := removeEntries(false); err != nil {
		return err
	}
	if err := prune(); err != nil || inUse {
		return err
	}
	if err := removeEntries(true); err != nil {
		return err
	}
	return prune()
}

// unseed ends the removal of every entry, and reports whether the file itself should go.
func (c *config) unseed(f *configfile.File) (gone bool) {
	if text := strings.TrimSuffix(f.Text, c.Seed); sum(text) == c.Sum {
		f.Text = text
	}
	bare := strings.Join(strings.Fields(f.Text), "")
	return c.Created && (bare == "" || bare == "{}")
}
