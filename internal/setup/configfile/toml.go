package configfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func decodeTOML(text string) (map[string]any, error) {
	values := map[string]any{}
	err := toml.Unmarshal([]byte(text), &values)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(bad.Error(), "toml: "))
	}
	return values, err
}

// addTable writes value as a table at the end, after a blank line. The keys need no quotes.
func (f *File) addTable(keys []string, value any) error {
	var body strings.Builder
	if err := toml.NewEncoder(&body).SetTablesInline(true).Encode(value); err != nil {
		return err
	}
	name := strings.Join(keys, ".")
	text := f.Text + strings.ReplaceAll("\n["+name+"]\n"+body.String(), "\n", f.eol())
	if _, err := decodeTOML(strings.TrimPrefix(text, bom)); err != nil {
		return fmt.Errorf("[%s] cannot be added (%w); write %s as tables in [ ]", name, err, keys[0])
	}
	f.Text = text
	return nil
}

// removeTable drops the lines of the table and of those inside it, but no comments. It goes by the
// look of each line, so it checks that the result means what it should.
func (f *File) removeTable(keys []string) error {
	text := strings.TrimPrefix(f.Text, bom)
	want, err := decodeTOML(text)
	if err != nil {
		return err
	}
	var kept []string
	inside := false
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		if strings.HasPrefix(bare, "[") {
			if header, err := decodeTOML(bare); err == nil {
				_, depth := Lookup(header, keys)
				inside = depth == len(keys)
				if last := len(kept) - 1; inside && last >= 0 && strings.TrimSpace(kept[last]) == "" {
					kept = kept[:last]
				}
			}
		}
		if !inside || bare == "" || bare[0] == '#' {
			kept = append(kept, line)
		}
	}
	rest := strings.Join(kept, "")
	got, err := decodeTOML(rest)
	if _, depth := Lookup(got, keys); err != nil || depth == len(keys) || without(got, keys) != without(want, keys) {
		return fmt.Errorf("%s is no longer a plain table; take it out by hand", strings.Join(keys, "."))
	}
	f.Text = f.Text[:len(f.Text)-len(text)] + rest
	return nil
}

// without deletes the value at keys, and the tables that this empties, and prints the rest.
func without(table map[string]any, keys []string) string {
	inner, _ := table[keys[0]].(map[string]any)
	if len(keys) > 1 && inner != nil {
		without(inner, keys[1:])
	}
	if len(keys) == 1 || len(inner) == 0 {
		delete(table, keys[0])
	}
	return fmt.Sprint(table)
}
