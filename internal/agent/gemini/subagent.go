package gemini

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// The hooks do not say who made a call. But each subagent has a transcript of its own,
// where the calls of its latest message are "scheduled" until their hooks have run.

// subagentTranscripts are beside the session's own, in a folder named after the session.
func subagentTranscripts(transcript string) (files []string) {
	adapter.Lines(transcript, `"sessionId"`, func(line []byte) bool {
		folder := filepath.Join(filepath.Dir(transcript), filepath.Base(adapter.Field(line, "sessionId")))
		entries, _ := os.ReadDir(folder) // most sessions have none
		for _, entry := range entries {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
		return false
	})
	return files
}

// subagents returns the transcript of the subagent that makes the call, and of the one that the
// call has started. Each is "" if there is none, or if more than one conversation fits.
func (p *payload) subagents() (maker, started string) {
	files := subagentTranscripts(p.Transcript)
	if len(files) == 0 {
		return "", ""
	}
	asked, own := p.scheduledIn(p.Transcript)
	var fitting []string
	for _, file := range files {
		if !adapter.WrittenSince(file, asked) {
			continue // it ended before the main conversation's latest calls
		}
		if own && p.Response != nil && p.began(file, asked) {
			fitting = append(fitting, file)
		} else if !own {
			if _, ok := p.scheduledIn(file); ok {
				fitting = append(fitting, file)
			}
		}
	}
	switch {
	case len(fitting) != 1:
		return "", ""
	case own:
		return "", fitting[0]
	}
	return fitting[0], ""
}

// scheduledIn gives the time of the transcript's latest message with calls, and whether that still waits for this one.
func (p *payload) scheduledIn(transcript string) (asked time.Time, waits bool) {
	_, input := timeline.DecodeInput(p.Input)
	adapter.Backward(transcript, func(line []byte) bool {
		var m message
		if !bytes.Contains(line, []byte(`"toolCalls"`)) || json.Unmarshal(line, &m) != nil || len(m.ToolCalls) == 0 {
			return true
		}
		for _, call := range m.ToolCalls {
			_, args := timeline.DecodeInput(call.Args)
			waits = waits || call.Name == p.Tool && call.Status == "scheduled" && bytes.Equal(args, input)
		}
		asked = m.Timestamp
		return false
	})
	return asked, waits
}

// began reports whether a subagent's first message is this call's prompt, and came after the call was asked for.
func (p *payload) began(transcript string, asked time.Time) (began bool) {
	prompt := adapter.Field(p.Input, "prompt")
	adapter.Lines(transcript, `"type":"user"`, func(line []byte) bool {
		var m message
		began = json.Unmarshal(line, &m) == nil && !m.Timestamp.Before(asked) && prompt != "" &&
			slices.ContainsFunc(texts(m.Content), func(text string) bool { return strings.HasSuffix(text, prompt) })
		return false
	})
	return began
}

// subagentID is the name of its transcript.
func subagentID(transcript string) string {
	_, name := filepath.Split(transcript)
	return strings.TrimSuffix(name, ".jsonl")
}
