package testrun

import (
	"path"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/secret"
)

// A place is a file as the output names it, with the folder it starts from. Its line may be 0.
type place struct {
	dir, path string
	line      int
}

const (
	maxPlaces = 1000
	maxPath   = 400
)

func (r *report) point(file string, line int) {
	p := place{r.dir, file, line}
	if len(r.places) >= maxPlaces || len(file) > maxPath || r.noted[p] || isDependency(strings.TrimPrefix(file, r.root)) {
		return
	}
	if r.noted == nil {
		r.noted = map[place]bool{}
	}
	r.noted[p], r.places = true, append(r.places, p)
}

// rebase says where the places from the given one on start from, which some runners print only afterwards.
func (r *report) rebase(from int, dir string) {
	for i := from; i < len(r.places); i++ {
		r.places[i].dir = dir
	}
	r.noted = nil
}

// scan notes each source file that a line names with a line number, or by its full path.
func (r *report) scan(line string) {
	for from, i := 0, 0; i < len(line); i++ {
		if line[i] != '.' {
			continue
		}
		end := i + 1
		for end < len(line) && (line[end] >= 'a' && line[end] <= 'z' || line[end] >= '0' && line[end] <= '9') {
			end++
		}
		if languageOf(line[i:end]) == "" || end < len(line) && strings.IndexByte(":\"', ()]?", line[end]) < 0 {
			continue
		}
		file := r.pathEnding(line[max(from, end-maxPath):end])
		if n := lineNumber(line[end:]); n > 0 || path.IsAbs(file) {
			r.point(file, n)
		}
		from = end
	}
}

// pathEnding returns the path that text ends with. Brackets that close within it, as in app/[id]/a.ts, are part of it.
func (r *report) pathEnding(text string) string {
	if i := strings.LastIndex(text, r.root+"/"); r.root != "" && i >= 0 && (i == 0 || strings.IndexByte(" \t(['\"/=", text[i-1]) >= 0) && !strings.ContainsAny(text[i+len(r.root):], ":'\"") {
		return text[i:] // it may hold spaces
	}
	start := len(text)
	for depth := 0; start > 0 && strings.IndexByte(" \t\"'`=<>:,", text[start-1]) < 0; start-- {
		if c := text[start-1]; c == ')' || c == ']' {
			depth++
		} else if c == '(' || c == '[' {
			if depth--; depth < 0 {
				break
			}
		}
	}
	return text[start:]
}

// lineNumber reads the number that follows a file's name.
func lineNumber(rest string) int {
	for _, lead := range [...]string{":", "(", `", line `, ", line ", " line ", " on line ", ":line "} {
		if text, ok := strings.CutPrefix(rest, lead); ok {
			if n, _, ok := number(text); ok {
				return n
			}
		}
	}
	// Babel ends its message with (line:column).
	if rest = rest[:min(len(rest), maxPath)]; strings.HasPrefix(rest, ": ") && strings.HasSuffix(rest, ")") {
		if n, column, _ := number(rest[strings.LastIndexByte(rest, '(')+1:]); strings.HasPrefix(column, ":") {
			return n
		}
	}
	return 0
}

// languageOf returns "" for a name that is not a source or data file's.
func languageOf(file string) string {
	switch strings.TrimPrefix(path.Ext(file), ".") {
	case "go":
		return "go"
	case "py", "pyx":
		return "python"
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte":
		return "js"
	case "rs":
		return "rust"
	case "rb":
		return "ruby"
	case "php":
		return "php"
	case "c", "h", "cc", "cpp", "cxx", "hpp", "java", "kt", "scala", "cs", "swift", "ex", "exs", "erl", "hs", "dart", "zig", "lua",
		"pl", "pm", "t", "sh", "bash", "bats", "json", "yaml", "yml", "toml", "ini", "sql", "txt", "txtar", "csv", "html", "tmpl", "md":
		return "other"
	}
	return ""
}

func isDependency(file string) bool {
	return containsAny("/"+file, "/node_modules/", "/.venv/", "/venv/", "/site-packages/", "/vendor/", "/.cargo/", "/.tox/", "/_testmain.go") ||
		strings.HasPrefix(file, "internal/modules/")
}

// inProject returns a printed path relative to the root, unless it lies outside.
func (r *report) inProject(dir, file string) (string, bool) {
	full := join(dir, file)
	// Cargo and make -C print from a folder above the one the line ran in.
	if !path.IsAbs(file) && path.IsAbs(r.root) && !disk.Exists(full) {
		for up := path.Dir(dir); strings.HasPrefix(up+"/", r.root+"/"); up = path.Dir(up) {
			if disk.Exists(join(up, file)) {
				full = join(up, file)
				break
			}
		}
	}
	if r.root != "" {
		full = strings.TrimPrefix(full, strings.TrimSuffix(r.root, "/")+"/")
	}
	return secret.Mask(full), !hasPrefix(full, "/", "../")
}

// pointAtWord notes the first word of a heading that is a source file's name.
func (r *report) pointAtWord(heading string) {
	for word := range strings.FieldsSeq(heading) {
		if languageOf(word) != "" {
			r.point(word, 0)
			return
		}
	}
}
