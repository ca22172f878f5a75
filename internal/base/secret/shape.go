package secret

import "strings"

// shortestToken is the length below which no word is tried against the shapes.
const shortestToken = 15

// A shape is a kind of token that its issuer marks with a prefix.
type shape struct {
	prefix string
	least  int // bytes of the class after the prefix
	class  func(byte) bool
}

func isCapital(c byte) bool { return isUpper(c) || isDigit(c) }

// shapes is indexed by the first byte of the prefix.
var shapes = [128][]shape{
	'A': {{"AKIA", 16, isCapital}, {"ASIA", 16, isCapital}, {"AIza", 30, isSlug}, {"AGE-SECRET-KEY-", 30, isAlnum}, {"ATATT", 40, isSlug}},
	'G': {{"GOCSPX-", 20, isSlug}},
	'S': {{"SG.", 40, isWord}},
	'd': {{"dop_v1_", 30, isAlnum}, {"dckr_pat_", 20, isSlug}},
	'g': {
		{"ghp_", 16, isAlnum}, {"gho_", 16, isAlnum}, {"ghu_", 16, isAlnum}, {"ghs_", 16, isAlnum}, {"ghr_", 16, isAlnum},
		{"github_pat_", 20, isIdent}, {"glpat-", 16, isWord}, {"glrt-", 16, isWord}, {"gldt-", 16, isSlug}, {"glptt-", 16, isSlug},
		{"gsk_", 30, isAlnum},
	},
	'h': {{"hf_", 28, isAlnum}, {"hvs.", 24, isSlug}},
	'l': {{"lin_api_", 30, isAlnum}},
	'n': {{"npm_", 28, isAlnum}},
	'p': {{"pypi-AgE", 30, isSlug}},
	'r': {{"rk_live_", 10, isAlnum}, {"rk_test_", 10, isAlnum}},
	's': {
		{"sk-ant-", 12, isSlug}, {"sk-proj-", 12, isSlug}, {"sk-svcacct-", 12, isSlug}, {"sk-admin-", 20, isSlug}, {"sk-or-v1-", 20, isSlug},
		{"sk-", 20, isAlnum}, {"sk_live_", 10, isAlnum}, {"sk_test_", 10, isAlnum}, {"shpat_", 30, isAlnum},
	},
	'w': {{"whsec_", 20, isAlnum}},
	'x': {
		{"xoxb-", 10, isSlug}, {"xoxp-", 10, isSlug}, {"xoxa-", 10, isSlug}, {"xoxs-", 10, isSlug}, {"xoxr-", 10, isSlug},
		{"xoxe-", 10, isSlug}, {"xapp-1-", 10, isSlug}, {"xai-", 40, isAlnum},
	},
	'y': {{"ya29.", 20, isWord}},
}

// tokens hides the well-known tokens in a word. One may start at any of its parts.
func (s *scanner) tokens(start, end int) {
	triedJWT := false
	for i := start; i <= end-shortestToken; {
		rest := s.text[i:end]
		for _, shape := range shapes[rest[0]] {
			if tail, ok := strings.CutPrefix(rest, shape.prefix); ok && span(tail[:min(shape.least, len(tail))], shape.class) == shape.least {
				tail = tail[:span(tail, func(c byte) bool { return isSlug(c) || shape.class(c) })]
				s.hide(i, i+len(shape.prefix)+len(strings.TrimRight(tail, ".")))
				break
			}
		}
		if !triedJWT && strings.HasPrefix(rest, "eyJ") { // {" in base64
			triedJWT = true
			if header, body, _ := strings.Cut(rest, "."); len(header) >= 10 && len(body) >= 4 && (body[0] == 'e' || strings.Contains(body, ".")) {
				s.hide(i, i+len(strings.TrimRight(rest, ".")))
			}
		}
		for i < end && isAlnum(s.text[i]) {
			i++
		}
		i = max(i+1, s.copied)
	}
}
