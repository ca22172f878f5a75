package testrun

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxOutput is how much is read. Of more, half comes from each end.
const maxOutput = 8 << 20

// cutMark is written where output is missing, in the host's own form.
const cutMark = "\n... [many characters truncated] ...\n"

func isCutMark(line string) bool {
	return strings.HasPrefix(line, "... [") && strings.HasSuffix(line, " truncated] ...")
}

func wholeOutput(run Run) string {
	if text, ok := readFile(run.OutputFile); ok {
		return text
	}
	text, _ := ends(strings.NewReader(run.Output), int64(len(run.Output)))
	return text
}

func readFile(name string) (string, bool) {
	if !filepath.IsAbs(name) {
		return "", false
	}
	// Opening a FIFO would otherwise wait for a writer.
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return "", false
	}
	return ends(file, info.Size())
}

func ends(source io.ReaderAt, size int64) (string, bool) {
	var whole io.Reader = io.NewSectionReader(source, 0, size)
	if half := int64(maxOutput / 2); size > maxOutput {
		whole = io.MultiReader(io.LimitReader(whole, half), strings.NewReader(cutMark), io.NewSectionReader(source, size-half, half))
	}
	var text strings.Builder
	text.Grow(int(min(size, maxOutput)) + len(cutMark))
	_, err := io.Copy(&text, whole)
	return text.String(), err == nil
}

// splitLines returns the lines that are not blank, as a terminal would show them.
// The two that a cut tore are dropped, since half a name or number is a wrong one.
func splitLines(text string) []string {
	var lines []string
	torn := false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(plain(line), " \t\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:]
		switch {
		case line == "":
		case isCutMark(line):
			lines, torn = append(lines[:max(len(lines)-1, 0)], line), true
		case torn:
			torn = false
		default:
			lines = append(lines, unlabelled(line))
		}
	}
	return lines
}

// unlabelled drops the label that pnpm -r ("apps/web test: ") and turbo ("web:test: ") put on each line.
func unlabelled(line string) string {
	label, rest, ok := strings.Cut(line[:min(len(line), 100)], "test: ")
	if ok && len(label) > 1 && strings.ContainsAny(label[len(label)-1:], " :") && !strings.ContainsAny(label[:len(label)-1], " \t:\"#") {
		return line[min(len(line), 100)-len(rest):]
	}
	return line
}

// plain drops terminal escape sequences.
func plain(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	var out strings.Builder
	for {
		text, rest, found := strings.Cut(line, "\x1b")
		out.WriteString(text)
		if !found || rest == "" {
			return out.String()
		}
		end := 0
		switch rest[0] {
		case '[':
			end = 1 + strings.IndexFunc(rest[1:], func(r rune) bool { return r < ' ' || r > '?' })
		case ']':
			if end = strings.IndexAny(rest, "\a\x1b"); end >= 0 && rest[end] == '\x1b' {
				end--
			}
		case '(', ')':
			end = 1
		}
		line = rest[min(end+1, len(rest)):]
	}
}
