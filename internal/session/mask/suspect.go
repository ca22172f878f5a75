package mask

import (
	"strings"

	"timemachine/internal/base/secret"
	"timemachine/internal/cause/suspect"
)

// Suspect returns s with its hunk and evidence masked.
func (r *Reader) Suspect(s suspect.Suspect) (suspect.Suspect, error) {
	files := Pair{&Version{}, &Version{}}
	// Without a hunk the ranking has not read the file, which may be huge.
	if s.Hunk != "" {
		var err error
		if files, err = r.Pair(s.Change.Change); err != nil {
			return suspect.Suspect{}, err
		}
	}
	evidence := make([]string, len(s.Evidence))
	for i, words := range s.Evidence {
		evidence[i] = files.evidence(words)
	}
	s.Hunk, s.Evidence = files.Patch(s.Hunk), evidence
	return s, nil
}

// evidence masks a sentence against a suspect, and hides what it quotes from the change if the file's masked lines do.
func (p Pair) evidence(words string) string {
	open, end := strings.IndexByte(words, '"'), strings.LastIndexByte(words, '"')
	if open < end && (strings.HasPrefix(words, "the change ") || strings.HasSuffix(words[:open], " share ")) &&
		!p.shows(strings.TrimSuffix(words[open+1:end], "…")) {
		words = words[:open+1] + secret.Marker + words[end:]
	}
	return secret.Mask(words)
}

// shows reports whether text is in the file, and masking hides it nowhere.
func (p Pair) shows(text string) (found bool) {
	for _, v := range []*Version{p.Old, p.New} {
		for i, masked := range v.Masked {
			n := strings.Count(masked, text)
			if found = found || n > 0; masked != string(v.Raw[i]) && n < strings.Count(string(v.Raw[i]), text) {
				return false
			}
		}
	}
	return found
}
