// Package secret hides passwords, tokens and keys in text that is about to be
// recorded. It knows a secret by the name it is given, by the place it stands
// in, or by its shape, and leaves ordinary code and test output readable.
//
// It runs on every tool call, so it compiles no patterns and builds no tables.
package secret

import (
	"strings"

	"timemachine/internal/base/words"
)

const (
	// Marker stands in for a secret.
	Marker = "[masked]"
	// lookahead is the farthest that any rule reads to decide whether a secret
	// starts. Finding the end of one may read further.
	lookahead = 4096
	// margin is how much text must follow a byte before its fate is settled.
	margin = lookahead + 512
	// maxWindow is the most that MaskHead reads past its limit.
	maxWindow = 1 << 20
	maxPasses = 8
)

// Mask replaces each secret in text by "[masked]", line by line where one
// spans several. Text without secrets is returned as it is, and masking twice
// gives the same as masking once. The time taken is linear in the length.
func Mask(text string) string {
	// Hiding a secret can change how its neighbours read, so go on until
	// nothing changes. The second pass is nearly always the last.
	for range maxPasses {
		s := scanner{text: text}
		next := s.run()
		if next == text {
			break
		}
		text = next
	}
	return text
}

// MaskLines hides all that each line holds, for a text in which the secret cannot be told from the rest.
func MaskLines(text string) string {
	s := scanner{text: text}
	s.hideLines(0, len(text))
	return s.out.String() + text[s.copied:]
}

// MaskHead returns Mask(text) cut to at most limit bytes on a rune boundary,
// whether anything in that head was masked, and whether the rest was cut off.
// It reads a few KiB past the limit, and more only as far as secrets shrink
// the text. After 1 MiB of them the head ends at the last marker.
func MaskHead(text string, limit int) (head string, masked, cut bool) {
	limit = max(limit, 0)
	for window := margin + 512; ; window = min(2*window, maxWindow) {
		if len(text)-window <= limit {
			head = Mask(text)
			break
		}
		head = Mask(text[:limit+window])
		if len(head)-margin > limit {
			break
		}
		if window == maxWindow {
			head, cut = head[:strings.LastIndex(head, Marker)+len(Marker)], true
			break
		}
	}
	head, cut = words.Cut(head, limit), cut || len(head) > limit
	return head, !strings.HasPrefix(text, head), cut
}
