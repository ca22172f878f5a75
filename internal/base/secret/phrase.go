package secret

import "strings"

// phrase hides secrets that are announced with no sign between name and value.
func (s *scanner) phrase(start, end int) {
	word, value := s.text[start:end], s.skipBlanks(end)
	switch {
	case s.at(end) == '>' && s.at(start-1) == '<':
		s.element(word, end+1)
	case value == end:
		s.namedValue(word, end)
	case word == "Bearer" || word == "bearer":
		if n := span(s.peek(value, 256), isBearer); n >= 8 && !isProse(s.peek(value, n)) {
			s.hide(value, s.skip(value, isBearer))
		}
	case word == "string" && s.has(value, "= "): // var password string = "x"
		if k := kindOf(s.wordBefore(start)); k >= credential {
			s.quoted(k, value+2)
		}
	case word == "is": // my password is hunter2
		if k := kindOf(s.wordBefore(start)); k >= credential && !s.quoted(k, value) {
			if next := s.text[value:s.wordEnd(value, value+glance, 0)]; len(next) >= 6 && some(next, isDigit) && some(next, isLetter) {
				s.argument(k, value)
			}
		}
	case word == "BY" || word == "by":
		if s.follows(start, "identified ") || s.follows(start, "password ") {
			s.quoted(password, value)
		}
	case len(word) == len("password") && strings.EqualFold(word, "password") && s.at(value) == '\'':
		s.quoted(password, value) // SQL
	case word == "password" && s.inNetrc(start) && !s.has(value, "string"), word == "requirepass":
		s.argument(password, value)
	case s.at(start-1) == ' ' && len(word) >= len("token") && s.isSetVerb(start) && kindOf(word) >= credential:
		if some(word, func(c byte) bool { return !isLower(c) }) || s.follows(start, "config set ") {
			s.argument(credential, value)
		}
	}
}

func isBearer(c byte) bool { return isWord(c) || isBase64(c) || c == '~' || c == '%' }

// isSetVerb reports whether the word before start gives a name a value, as in
// `ENV API_KEY x` and `aws configure set aws_secret_access_key x`.
func (s *scanner) isSetVerb(start int) bool {
	switch s.text[max(0, start-4):start] {
	case "ENV ", "set ":
		return true
	case "env ":
		return s.follows(start, "setenv ")
	case "ine ":
		return s.follows(start, "#define ")
	case " -x ", "-gx ", "-Ux ":
		return s.follows(start-3, "set ") || s.follows(start-4, "set ")
	}
	return false
}

// inNetrc reports whether "login NAME" comes just before start, and "machine"
// not long before that.
func (s *scanner) inNetrc(start int) bool {
	before := s.text[max(0, start-glance):start]
	login := strings.LastIndex(before, "login ")
	return login >= 0 && strings.Contains(before[:login], "machine ") &&
		!strings.ContainsAny(strings.TrimSpace(before[login+len("login "):]), " \n")
}

func (s *scanner) wordBefore(i int) string {
	end := max(i-1, 0)
	for i = end; isWord(s.at(i - 1)); {
		i--
	}
	return s.text[i:end]
}

// element hides the text of <password>…</password>.
func (s *scanner) element(name string, value int) {
	if k := kindOf(name); k >= credential {
		ahead := s.peek(value, lookahead)
		if n := strings.IndexAny(ahead, "<\n"); n > 0 && strings.HasPrefix(ahead[n:], "</") {
			s.literal(k, value, value+n)
		}
	}
}

// namedValue hides the value of a pair that is spelled out, as containers'
// variables are: a "name" field that is a secret name, then a "value" field.
func (s *scanner) namedValue(name string, end int) {
	field := end + span(s.peek(end, 128), func(c byte) bool { return oneOf(c, "\"', \t\r\n") })
	if !s.has(field, "value") || isWord(s.at(field+len("value"))) {
		return
	}
	how, value := s.separator(field, field+len("value"))
	if k := kindOf(name); value >= 0 && k >= credential && !s.quoted(k, value) {
		s.bare(binding{name, field, k, how, value})
	}
}
