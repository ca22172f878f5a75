package why

import (
	"strings"

	"timemachine/internal/base/secret"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/session/mask"
)

// Masked returns s with its hunk and evidence masked.
func Masked(r *mask.Reader, s suspect.Suspect) (suspect.Suspect, error) {
	files := mask.Pair{Old: &mask.Version{}, New: &mask.Version{}}
	// Without a hunk the ranking has not read the file, which may be huge.
	if s.Hunk != "" {
		var err error
		if files, err = r.Pair(s.Change.Change); err != nil {
			return suspect.Suspect{}, err
		}
	}
	evidence := make([]string, len(s.Evidence))
	for i, words := range s.Evidence {
		evidence[i] = maskEvidence(files, words)
	}
	s.Hunk, s.Evidence = files.Patch(s.Hunk), evidence
	return s, nil
}

// maskEvidence masks a sentence against a suspect, and hides what it quotes from the change if the file's masked lines do.
func maskEvidence(p mask.Pair, words string) string {
	open, end := strings.IndexByte(words, '"'), strings.LastIndexByte(words, '"')
	if open < end && (strings.HasPrefix(words, "the change ") || strings.HasSuffix(words[:open], " share ")) &&
		!p.Shows(strings.TrimSuffix(words[open+1:end], "…")) {
		words = words[:open+1] + secret.Marker + words[end:]
	}
	return secret.Mask(words)
}
