package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/session/timeline"
)

func userLine(content any) string {
	return `{"type":"user","message":{"role":"user","content":` + string(timeline.EncodeInput(content)) + "}}\n"
}

func turnOf(prompt string, offset int) []timeline.Turn {
	return []timeline.Turn{{Prompt: timeline.Text{Len: len(prompt), Hash: timeline.Hash([]byte(prompt))}, Offset: int64(offset)}}
}

func writeTranscript(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func results(size int) string {
	return strings.Repeat(userLine([]any{map[string]string{"type": "tool_result", "content": strings.Repeat("x", 100<<10)}}), size/(100<<10))
}

func TestAPromptIsFoundInEachFormAndOnlyByItsHash(t *testing.T) {
	const pasted = "see\n<pasted_content id=\"a2\">\none\n</pasted_content id=\"a2\">\nok"
	long := strings.Repeat("long ", 40<<10)
	before := results(300<<10) + "not JSON\n"
	for _, c := range []struct{ name, line, prompt, want string }{
		{"typed", userLine(`a "tool_result" é`), `a "tool_result" é`, `a "tool_result" é`},
		{"pasted", userLine(pasted), pasted, "see\none\nok"},
		{"long", userLine(long), long, long},
		{"with an image", userLine([]any{map[string]string{"type": "image"}, map[string]string{"type": "text", "text": "look"}}), "look", "look"},
		{"command", userLine("<command-name>/fix</command-name>\n<command-args>the  bug</command-args>"), "/fix   the  bug", "/fix   the  bug"},
		{"plugin's command", userLine("<command-name>/kit:fix</command-name>"), "/fix", "/fix"},
		{"CRLF", strings.Replace(userLine("hi"), "\n", "\r\n", 1), "hi", "hi"},
		{"edited", userLine("keep it"), "drop it", ""},
		{"torn", userLine("half")[:50], "half", ""},
	} {
		path := writeTranscript(t, before+c.line)
		for _, offset := range []int{len(before), 0, 1, 1 << 40} {
			turns := turnOf(c.prompt, offset)
			if got := (Adapter{}).Prompts(path, turns)[turns[0].Prompt.Hash]; got != c.want {
				t.Errorf("%s, at offset %d: got %.60q, want %.60q", c.name, offset, got, c.want)
			}
		}
	}
}

// The baseline is a turn that has no offset, whose prompt takes a full pass.
func BenchmarkPromptIn200MiB(b *testing.B) {
	before := results(200 << 20)
	path := writeTranscript(b, before+userLine("hi"))
	for _, offset := range []int{len(before), 0} {
		b.Run(fmt.Sprint("offset=", offset > 0), func(b *testing.B) {
			for b.Loop() {
				if len(Adapter{}.Prompts(path, turnOf("hi", offset))) != 1 {
					b.Fatal("the prompt was not found")
				}
			}
		})
	}
}
