package adapter

import (
	"bufio"
	"bytes"
	"os"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Lines visits the lines of a transcript that hold mark, until visit returns false.
// What is not a readable file has none.
func Lines(transcript, mark string, visit func(line []byte) bool) {
	if info, err := os.Stat(transcript); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(transcript)
	if err != nil {
		return
	}
	defer file.Close()
	lines, wanted := bufio.NewScanner(file), []byte(mark)
	lines.Buffer(nil, event.MaxSize)
	for lines.Scan() {
		if bytes.Contains(lines.Bytes(), wanted) && !visit(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))) {
			return
		}
	}
}

// WrittenSince reports whether a transcript may have been written since then. File times are coarse, and lag behind the clock.
func WrittenSince(transcript string, then time.Time) bool {
	info, err := os.Stat(transcript)
	return err == nil && !info.ModTime().Add(2*time.Second).Before(then)
}

// Backward visits a transcript's lines from the last, until visit returns false.
func Backward(transcript string, visit func(line []byte) bool) (readable bool) {
	info, err := os.Stat(transcript)
	return err == nil && info.Mode().IsRegular() && disk.ReadLinesBackward(transcript, visit) == nil
}

// IsInputOf reports whether input is the step's own, however that was masked or cut.
func IsInputOf(step *timeline.Step, input []byte) bool {
	_, canonical := timeline.DecodeInput(input)
	return timeline.Hash(canonical) == step.InputHash
}

// FindPrompts does a PromptReader's work. For each line that holds mark, typed says what
// the user may have typed. Nothing is believed that lacks the hash of a turn's prompt.
func FindPrompts(transcript, mark string, turns []timeline.Turn, typed func(line []byte) []string) map[string]string {
	found, missing := map[string]string{}, map[string]bool{}
	for _, turn := range turns {
		missing[turn.Prompt.Hash] = true
	}
	Lines(transcript, mark, func(line []byte) bool {
		for _, text := range typed(line) {
			if hash := timeline.Hash([]byte(text)); missing[hash] {
				found[hash] = text
				delete(missing, hash)
			}
		}
		return len(missing) > 0
	})
	return found
}
