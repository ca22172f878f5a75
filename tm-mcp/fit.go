package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"timemachine/internal/base/words"
)

// hostTokens is the most that Claude Code takes from an MCP tool, unless MAX_MCP_OUTPUT_TOKENS says otherwise.
const hostTokens = 25_000

// maxAnswer is the size of an answer, in bytes, that the host is sure to take.
// How it counts tokens depends on the model, but none is shorter than a byte.
func maxAnswer() int {
	const least, envelope = 2000, 200
	tokens, err := strconv.Atoi(os.Getenv("MAX_MCP_OUTPUT_TOKENS"))
	if err != nil || tokens < 1 || tokens > hostTokens {
		tokens = hostTokens
	}
	return max(tokens, least) - envelope
}

// fit shortens the lists and the texts of an answer, all alike, until it has at most room bytes.
func fit(answer []byte, room int) ([]byte, error) {
	const bytesPerItem, leastText = 20, 300 // an id is shorter than that
	if len(answer) <= room {
		return answer, nil
	}
	for items, whole := 200, answer; len(answer) > room && items > 0; items = items * 3 / 4 {
		var fields map[string]any
		err := json.Unmarshal(whole, &fields)
		if err != nil {
			return nil, err
		}
		if list, _ := fields["checkpoints"].([]any); len(list) > items {
			fields["more"] = true
		}
		length := max(leastText, items*bytesPerItem)
		shorten(fields, items, length)
		fields["rest"] = fmt.Sprintf("To fit, each list ends after %d entries and each text after %d bytes. "+
			"In a shell, tm chronos, tm show and tm why print more.", items, length)
		if answer, err = words.JSON(fields); err != nil {
			return nil, err
		}
	}
	return answer, nil
}

func shorten(v any, items, length int) any {
	switch v := v.(type) {
	case string:
		if len(v) > length {
			return strings.ToValidUTF8(v[:length], "") + "…"
		}
	case []any:
		v = v[:min(len(v), items)]
		for i := range v {
			v[i] = shorten(v[i], items, length)
		}
		return v
	case map[string]any:
		for name := range v {
			v[name] = shorten(v[name], items, length)
		}
	}
	return v
}
