package secret

import "strings"

const (
	pemDashes = "-----"
	pemBegin  = pemDashes + "BEGIN"
	pemEnd    = pemDashes + "END"
	// pemRun is how much unbroken base64 marks a line as part of a key.
	pemRun = 16
)

// pem hides the body of a private key whose "-----BEGIN" ends at i. The block
// ends with the first line that is no part of a key, so one that was cut off is
// hidden, and code that only mentions the header stays readable. Lines may be
// numbered, quoted or commented out, or joined by spaces or by escapes.
func (s *scanner) pem(i int) {
	label, _, found := strings.Cut(s.peek(i, 48), pemDashes)
	if !found || !strings.Contains(label, "PRIVATE KEY") {
		return
	}
	i += len(label) + len(pemDashes)
	body := i
	for first := true; i < len(s.text) && !s.has(i, pemDashes); first = false {
		end, next := s.pemLine(i)
		line := s.text[i:end]
		from := span(line, func(c byte) bool { return !isBase64(c) })
		to := strings.LastIndexFunc(line, func(r rune) bool { return r < 0x80 && isBase64(byte(r)) }) + 1
		switch run := firstRun(line, pemRun, isBase64); {
		case strings.Contains(line, "Proc-Type:") || strings.Contains(line, "DEK-Info:") ||
			strings.Contains(line, "Version:") || strings.Contains(line, "Comment:"):
		case run >= 0:
			if some(line[:run], isLetter) && !strings.Contains(line[:run], ".") {
				run = from // a short piece of the key comes first, not a file's name
			}
			s.hide(i+run, i+to)
		case line == Marker || !some(line, isLetter) && !all(line, isBase64):
		case s.has(end, pemDashes) && !all(strings.TrimSpace(line), isBase64):
			return // what precedes the last line's dashes
		case strings.Contains(line, Marker):
		case all(strings.TrimSpace(line), isBase64), !first && s.pemEndsAt(next),
			s.copied > body && !strings.Contains(line[from:to], " "): // the short last line, in its wrapping
			s.hide(i+from, i+to)
		default:
			return
		}
		i = next
	}
}

func (s *scanner) pemEndsAt(i int) bool {
	end, _ := s.pemLine(i)
	if s.at(i) == '\n' { // the second half of a CRLF
		end, _ = s.pemLine(i + 1)
	}
	return s.has(end, pemEnd) || s.has(end+1, pemEnd)
}

// pemLine gives the end of the line that starts at i, and the start of the next.
func (s *scanner) pemLine(i int) (end, next int) {
	for ; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == '\n' || c == '\r':
			return i, i + 1
		case c == '\\' && oneOf(s.at(i+1), "nr"):
			return i, i + 2
		case c == '-' && s.has(i, pemDashes):
			return i, i
		}
	}
	return i, i
}
