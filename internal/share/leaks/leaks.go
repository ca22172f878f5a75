// Package leaks looks for secrets with gitleaks' rules. It uses no network, and never hands a secret on.
package leaks

import (
	"fmt"

	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

// Hit is a place that looks like a secret.
type Hit struct {
	Rule string
	Line int
}

// Scanner is safe for concurrent use.
type Scanner struct{ detector *detect.Detector }

// New loads the rules. No file's name, and no comment in a file, turns them off: only the user does.
func New() (*Scanner, error) {
	detector, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		return nil, fmt.Errorf("loading the secret scanner: %w", err)
	}
	detector.IgnoreGitleaksAllow, detector.MaxDecodeDepth = true, 2
	for i, list := range detector.Config.Allowlists {
		detector.Config.Allowlists[i] = &config.Allowlist{Regexes: list.Regexes, RegexTarget: list.RegexTarget, StopWords: list.StopWords}
	}
	return &Scanner{detector}, nil
}

// Scan returns the first hit in text, which is that of the file at path, or of none.
func (s *Scanner) Scan(path, text string) (first Hit, found bool) {
	for _, f := range s.detector.Detect(detect.Fragment{Raw: text, FilePath: path}) { //nolint:staticcheck // Detect takes no other type
		if hit := (Hit{f.RuleID, f.StartLine + 1}); !found || hit.Line < first.Line || hit.Line == first.Line && hit.Rule < first.Rule {
			first, found = hit, true
		}
	}
	return first, found
}
