package claude

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"strings"

	"timemachine/internal/session/timeline"
)

// The host writes a prompt close to where its transcript ended when the prompt's hook ran.
const (
	nearBefore = 64 << 10
	nearAfter  = 1 << 20
)

// Prompts returns those prompts of the turns that the transcript holds, by hash. Nothing
// else in it is believed. Only a prompt that is not where its turn says costs a full pass.
func (Adapter) Prompts(transcript string, turns []timeline.Turn) map[string]string {
	found := map[string]string{}
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return found
	}
	file, err := os.Open(transcript)
	if err != nil {
		return found
	}
	defer file.Close()
	missing, longest := map[string]bool{}, 0
	for _, turn := range turns {
		missing[turn.Prompt.Hash], longest = true, max(longest, turn.Prompt.Len)
	}
	lines := bufio.NewReaderSize(nil, nearBefore)
	var line []byte
	scan := func(from, length int64, done func() bool) {
		lines.Reset(io.NewSectionReader(file, from, length))
		for more := true; more && !done(); {
			line, more = promptLine(lines, line)
			for _, text := range typed(line) {
				if len(text) > longest {
					continue
				}
				if hash := timeline.Hash([]byte(text)); missing[hash] {
					found[hash] = withoutPasteTags(text)
					delete(missing, hash)
				}
			}
		}
	}
	for _, turn := range turns {
		if turn.Offset > 0 {
			scan(max(0, turn.Offset-nearBefore), nearAfter+2*int64(turn.Prompt.Len), func() bool { return !missing[turn.Prompt.Hash] })
		}
	}
	scan(0, math.MaxInt64, func() bool { return len(missing) == 0 })
	return found
}

// promptLine reads a line, into the given buffer, but only one that looks like a prompt. The rest,
// which is nearly all of a transcript, is never parsed.
func promptLine(lines *bufio.Reader, line []byte) (_ []byte, more bool) {
	const lead = 1 << 10
	piece, err := lines.ReadSlice('\n')
	keep := bytes.Contains(piece[:min(len(piece), lead)], []byte(`"user"`))
	for line = line[:0]; ; {
		// A tool's result is the user's line too. In a prompt these quotes would be escaped.
		if keep = keep && !bytes.Contains(piece, []byte(`"tool_result"`)); keep {
			line = append(line, piece...)
		} else {
			line = line[:0]
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err == nil
		}
		piece, err = lines.ReadSlice('\n')
	}
}

// typed returns what the user may have typed, for the host to write this line.
func typed(line []byte) (texts []string) {
	var e struct {
		Message struct{ Content json.RawMessage }
	}
	if len(line) == 0 || json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &e) != nil {
		return nil
	}
	// With an image, the text is one block among others.
	blocks := make([]struct{ Text string }, 1)
	if json.Unmarshal(e.Message.Content, &blocks[0].Text) != nil && json.Unmarshal(e.Message.Content, &blocks) != nil {
		return nil
	}
	var all []string
	for _, block := range blocks {
		if block.Text != "" {
			all = append(all, block.Text)
			texts = append(append(texts, block.Text), typedCommand(block.Text)...)
		}
	}
	if len(all) > 1 {
		texts = append(texts, strings.Join(all, "\n"))
	}
	return texts
}

// typedCommand puts a slash command together again. The host keeps its full name
// and its arguments apart, and drops the white space around them.
func typedCommand(text string) (texts []string) {
	name, args := tagged(text, "command-name"), tagged(text, "command-args")
	if name == "" {
		return nil
	}
	for _, name := range []string{name, "/" + name[strings.LastIndexAny(name, "/:")+1:]} {
		for _, between := range []string{"", " ", "  ", "   ", "    ", "\n", " \n", "\n\n"} {
			for _, after := range []string{"", " ", "\n"} {
				texts = append(texts, name+between+args+after)
			}
		}
	}
	return texts
}

// withoutPasteTags drops the lines that the host puts around pasted text.
func withoutPasteTags(prompt string) string {
	var typed strings.Builder
	for line := range strings.Lines(prompt) {
		isTag := strings.HasPrefix(line, `<pasted_content id="`) || strings.HasPrefix(line, `</pasted_content id="`)
		if !isTag || !strings.HasSuffix(strings.TrimSpace(line), `">`) {
			typed.WriteString(line)
		}
	}
	return typed.String()
}

// tagged returns what stands between <name> and </name>.
func tagged(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	value, _, _ := strings.Cut(rest, "</"+name+">")
	return value
}
