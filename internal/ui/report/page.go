package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"slices"
	"strings"
)

//go:embed page/*.html page/*.css page/*.js
var assets embed.FS

// signature is how every page begins, and so how an earlier one is known.
const signature = "<!doctype html>\n<!-- tm report -->\n"

// Page returns the whole HTML page. Its policy allows its own script and styles, and nothing else.
func (r *Report) Page() ([]byte, error) {
	// The encoder escapes "<", so no recorded text can end the element that holds it.
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	style, script := join("page/*.css"), joinModules()
	policy := fmt.Sprintf("default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
		digest(script), digest(style))
	head, tail, _ := strings.Cut(join("page/page.html"), "{{data}}")
	// html/template is not used, since it would slow the start of every tm-log. A
	// Replacer never looks at what it has put in.
	fill := strings.NewReplacer(
		"{{policy}}", policy, "{{title}}", html.EscapeString(r.Project+" · "+r.ShortID),
		"{{style}}", style, "{{script}}", script,
	)
	return slices.Concat([]byte(signature+fill.Replace(head)), data, []byte(fill.Replace(tail))), nil
}

// joinModules makes one module of all. They share a scope then, so top-level
// names must differ, an import must be one line, and nothing may run before main.
func joinModules() string {
	var script strings.Builder
	for line := range strings.Lines(join("page/*.js")) {
		if !strings.HasPrefix(line, "import ") {
			script.WriteString(strings.TrimPrefix(line, "export "))
		}
	}
	return script.String() + "main();\n"
}

func join(pattern string) string {
	var text strings.Builder
	names, _ := fs.Glob(assets, pattern) // the patterns are constants
	for _, name := range names {
		data, _ := assets.ReadFile(name) // it was just listed
		text.Write(data)
	}
	// A browser hashes the text with its line ends as LF, however they were checked out.
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
