package secret

import "strings"

// glance is how much of a value is read to judge it.
const glance = 200

// quoteAt finds a quote at i, behind the backslashes that nesting in other
// strings has put before it. It gives -1 when there is none.
func (s *scanner) quoteAt(i int) (quote, escapes int) {
	for s.at(i+escapes) == '\\' && escapes < 7 {
		escapes++
	}
	if !isQuote(s.at(i + escapes)) {
		return -1, 0
	}
	return i + escapes, escapes
}

// quoted hides the string that starts at i, and reports whether a quote stood there.
func (s *scanner) quoted(k kind, i int) bool {
	if oneOf(s.at(i), "brufN$@") && isQuote(s.at(i+1)) {
		i++
	}
	quote, escapes := s.quoteAt(i)
	if quote < 0 {
		return false
	}
	c, start := s.text[quote], quote+1
	if s.enclosing(i) == c && escapes == 0 && !isAlnum(s.at(start)) {
		return true // it closes a string, as in input("Password: ")
	}
	if triple := s.peek(quote, 3); triple == `"""` || triple == "'''" {
		if n := strings.Index(s.text[quote+3:], triple); k >= credential {
			if n < 0 {
				n = len(s.text) - quote - 3
			}
			s.hideLines(quote+3, quote+3+n)
		}
		return true
	}
	end, _ := s.closingQuote(start, start+glance, c, escapes)
	start += schemeLength(s.text[start:end])
	if value := s.text[start:end]; !isSecretValue(k, value) || c == '`' && s.at(i-1) == '=' {
		return true
	}
	end, closed := s.closingQuote(start, len(s.text), c, escapes)
	if !closed { // a value of several lines ends with a quote at the end of one
		if n := strings.IndexByte(s.peek(end, lookahead), c); n >= 0 && s.endsLine(end+n+1, 0) {
			end += n
		}
	}
	s.hideLines(start, end)
	return true
}

// closingQuote gives the end of a string's contents, which is the end of the
// line or the limit if the string is not closed before.
func (s *scanner) closingQuote(i, limit int, quote byte, escapes int) (end int, closed bool) {
	backslashes := 0
	for ; i < limit && !s.endsLine(i, 0); i++ {
		switch c := s.text[i]; {
		case c == '\\':
			backslashes++
			continue
		case c != quote || backslashes%(2*escapes+2) != escapes:
		case s.has(i, `'\''`): // how a shell puts a quote between quotes
			i += 3
		case s.has(i, "''") && isAlnum(s.at(i+2)): // and how YAML and SQL do
			i++
		default:
			return i - escapes, true
		}
		backslashes = 0
	}
	return i, false
}

// schemeLength gives the length of a leading "Bearer " or the like, which stays readable.
func schemeLength(value string) int {
	n := span(value, isLetter)
	if n > len("negotiate") || n == len(value) || value[n] != ' ' {
		return 0
	}
	switch strings.ToLower(value[:n]) {
	case "bearer", "basic", "token", "digest", "negotiate", "apikey", "oauth", "bot":
		return n + span(value[n:], isBlank)
	}
	return 0
}

// literal hides text[start:end] unless it plainly is no secret.
func (s *scanner) literal(k kind, start, end int) {
	if start < end && isSecretValue(k, s.text[start:min(end, start+glance)]) {
		s.hide(start, end)
	}
}

// isSecretValue judges a literal value, given what its name suggests.
func isSecretValue(k kind, value string) bool {
	switch {
	case !some(value, func(c byte) bool { return isAlnum(c) || c >= 0x80 }) && (len(value) < 6 || k != password || all(value, isFiller)),
		value == Marker, isReference(value), isConstant(value), isPath(value), strings.HasPrefix(value, pemBegin):
		return false
	case k == doubtful:
		return looksRandom(value) || isEncodedLogin(value)
	case k == short:
		return !strings.HasPrefix(value, "/") && (len(value) >= 6 || !all(value, isDigit))
	}
	return k == password || len(value) >= 4 || !all(value, isDigit)
}

func isFiller(c byte) bool { return oneOf(c, "*.-_ ") }

func isConstant(value string) bool {
	if len(value) > len("same-origin") {
		return false
	}
	switch strings.ToLower(value) {
	case "true", "false", "yes", "no", "on", "off", "null", "nil", "none", "undefined", "required", "optional",
		"include", "omit", "same-origin", "inherit", "read", "write":
		return true
	}
	return false
}

// isReference reports whether a value only says where the secret is kept, or
// where it goes: $TOKEN, ${{ secrets.X }}, {token}, <your key>, %s.
func isReference(value string) bool {
	if len(value) < 2 {
		return false
	}
	last := value[len(value)-1]
	switch rest := value[1:]; value[0] {
	case '$':
		name := strings.TrimPrefix(rest, "env:")
		return oneOf(rest[0], "{(") || all(name, isIdent) && (!some(name, isLower) || !some(name, isDigit))
	case '{':
		return rest[0] == '{' || last == '}' && !strings.ContainsAny(rest, `:"`)
	case '<':
		return last == '>' || oneOf(rest[0], "%(<")
	case '%':
		return last == '%' && all(rest[:len(rest)-1], isIdent) || rest[0] == '(' || len(strings.TrimSuffix(rest, `\n`)) == 1
	case '#':
		return rest[0] == '{'
	}
	return false
}

func isPath(value string) bool {
	for _, prefix := range [...]string{"./", "../", "~/", "$HOME/", "/home/", "/Users/", "/root/", "/etc/", "/run/", "/var/", "/tmp/"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	return false
}
