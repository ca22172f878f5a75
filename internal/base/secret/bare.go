package secret

import "strings"

// bare hides a value without quotes. That is where a secret and a line of code
// look most alike: `password = hunter2` against `password = ask()`.
func (s *scanner) bare(b binding) {
	if b.style == codeOnly || s.at(b.value) <= ' ' {
		return
	}
	quote := s.enclosing(b.value)
	wholeLine := b.style != tight && !s.inSentence(b.start) || b.kind == header && b.style == colon ||
		quote != 0 && (s.follows(b.start-1, "-e ") || s.follows(b.start-1, "--env "))
	scheme := 0
	if b.kind == header || b.style != tight {
		scheme = schemeLength(s.peek(b.value, 32))
	}
	start := b.value + scheme
	if scheme > 0 && s.quoted(b.kind, start) {
		return
	}
	word := s.text[start:s.wordEnd(start, start+glance, quote)]
	if word == Marker && b.kind != header || !isSecretValue(b.kind, word) || scheme == 0 && s.isCode(b, word, quote) {
		return
	}
	end := s.wordEnd(start, len(s.text), quote)
	if wholeLine && b.kind >= password {
		end = s.lineEnd(end, quote, b.kind)
	}
	s.hide(start, end)
}

// wordEnd gives the end of an unquoted value. Punctuation ends it only where
// something else seems to begin, since passwords hold punctuation too.
func (s *scanner) wordEnd(start, limit int, quote byte) int {
	if oneOf(s.at(start), "<{") { // a placeholder may hold spaces
		ahead := s.peek(start, 48)
		if n := strings.IndexAny(ahead, ">}\r\n"); n > 0 && ahead[n] == ahead[0]+2 && !isAlnum(s.at(start+n+1)) {
			return start + n + 1
		}
	}
	i := start
	if s.has(i, Marker) {
		i += len(Marker)
	}
	least := i
	for ; i < limit && !s.endsWord(i, quote); i++ {
		if s.text[i] == '\\' && s.at(i+1) == ' ' {
			i++
		}
	}
	for i > least && oneOf(s.text[i-1], ",;)]}\\") && !s.closesOwn(start, i-1) {
		i--
	}
	return i
}

// closesOwn reports whether the bracket at i closes one that the value opened.
func (s *scanner) closesOwn(start, i int) bool {
	n := strings.IndexByte(")]}", s.text[i])
	return n >= 0 && oneOf("([{"[n], s.text[start:min(i, start+glance)])
}

func (s *scanner) endsWord(i int, quote byte) bool {
	switch c := s.at(i); c {
	case '&', ';', ',':
		name := span(s.peek(i+1, 40), isWord)
		return s.has(i, "&&") || name > 0 && s.at(i+1+name) == '=' || c == ',' && isQuote(s.at(i+1))
	case '"', '\'', '`':
		return c == quote || !isAlnum(s.at(i+1))
	case '\\':
		return s.endsLine(i, quote)
	case ')': // the end of a Python signature
		return s.at(i+1) == ':' && s.at(i+2) <= ' '
	case '<':
		return s.at(i+1) == '/'
	default:
		return c <= ' '
	}
}

// lineEnd extends a value from i over the rest of its line, short of a comment,
// the enclosing quote or the next field.
func (s *scanner) lineEnd(i int, quote byte, k kind) int {
	end := i
	for ; !s.endsLine(i, quote) && s.text[i] != quote && s.text[i] != '\x1b' && !s.has(i, " #") && !s.has(i, " //"); i++ {
		c := s.text[i]
		if k != header && (c == ',' || c == '}') {
			break
		}
		if !isBlank(c) && c != '\\' {
			end = i + 1
		}
	}
	return end
}

// inSentence reports whether a name comes after another word, as in
// "invalid token: expired".
func (s *scanner) inSentence(start int) bool {
	return s.at(start-1) == ' ' && isLetter(s.at(start-2))
}

// isProse reports whether text could be an ordinary word or two joined ones.
func isProse(text string) bool {
	text = strings.TrimRight(text, ".:!?")
	return text == "" || len(text) < 20 && (!some(text, isLower) && all(text, isLetter) ||
		isLetter(text[0]) && all(text[1:], func(c byte) bool { return isLower(c) || c == '-' || c == '\'' }))
}

// isCode reports whether a bare value, whose first word is given, is an
// expression, a type or the rest of a sentence.
func (s *scanner) isCode(b binding, word string, quote byte) bool {
	shouted := !some(b.name, isLower)
	if b.style == tight && (shouted || b.name[0] == '-' || oneOf(s.at(b.start-1), "?&;")) {
		return false // a variable, a flag or a query
	}
	if oneOf(word[0], "[{(") {
		return b.style != tight || len(word) == 1 || !isAlnum(word[1])
	}
	sigils := span(word, func(c byte) bool { return oneOf(c, "&*!$@:<-") })
	path := word[sigils : sigils+span(word[sigils:], func(c byte) bool { return isIdent(c) || c == '.' })]
	if path == "" || isDigit(path[0]) || looksRandom(path) {
		return false
	}
	rest := s.peek(b.value+sigils+len(path), glance)
	last := s.endsLine(b.value+len(word), quote) || s.at(b.value+len(word)) == quote
	switch {
	case isCall(path, rest), isMember(path), b.style != tight && isKeyword(word):
		return true
	case some(path, isDigit):
		return false
	case b.style == tight: // f(token=tok, …)
		return len(path) == len(word) && (strings.HasPrefix(rest, ")") || strings.HasPrefix(rest, ",") && s.at(b.value+len(word)+1) <= ' ')
	case b.style == colon && s.inSentence(b.start):
		return isProse(word) && (b.kind != password || !last) || continuesCode(rest)
	case b.kind == header && b.style == colon && !strings.HasPrefix(rest, ","):
		return false
	case continuesCode(rest):
		return true
	case len(word) > sigils+len(path):
		return false
	case b.style == colon:
		return b.kind != password && !last && isProse(word) && !strings.HasPrefix(rest, " #") || path == "Token"
	}
	// `token = current` is code, and `password = letmein` is an INI file.
	return isMember(b.name) || s.inSentence(b.start) || strings.EqualFold(path, b.name) ||
		kindOf(path) != ordinary && !isProse(path) && strings.Contains(path, "_") || b.kind != password && !shouted && !strings.Contains(b.name, "_") && len(path) < 16
}

// isCall reports whether a name is called, indexed or qualified by what follows it.
func isCall(path, rest string) bool {
	if len(rest) < 2 {
		return rest == "(" || rest == "{"
	}
	line, _, _ := strings.Cut(rest, "\n")
	if n := strings.IndexByte("([{<", rest[0]); n >= 0 {
		closer := strings.LastIndexByte(line, ")]}>"[n])
		return len(strings.TrimSpace(line)) == 1 || closer > 0 && (closer+1 == len(line) || !isAlnum(line[closer+1])) ||
			isQuote(rest[1]) || strings.HasSuffix(line, ",")
	}
	return !some(path, isDigit) && (rest[:2] == "::" || rest[:2] == "->" || rest[:2] == "?." || rest[:2] == "!(")
}

// isMember reports whether a dotted name reads a field of something that
// programs keep their settings in.
func isMember(path string) bool {
	owner, field, _ := strings.Cut(path, ".")
	if field == "" {
		return false
	}
	switch strings.ToLower(owner) {
	case "self", "this", "os", "process", "env", "req", "request", "args", "opts", "options", "cfg", "conf", "config",
		"settings", "var", "local", "data", "props", "params", "user", "token", "import":
		return true
	}
	return !some(path, isDigit) && (len(owner) == 1 || strings.Contains(owner, "_") || kindOf(field) != ordinary && owner != "my")
}

// continuesCode reports whether what follows a name carries on a statement.
func continuesCode(rest string) bool {
	if rest != "" && oneOf(rest[0], ",;)") {
		return len(rest) == 1 || rest[1] <= ' ' || oneOf(rest[1], ",;):")
	}
	for _, operator := range [...]string{" = ", " == ", " != ", " + ", " | ", " || ", " && ", " ?? ", " ? ", " if ", " or ", " as ", " {", " }"} {
		if strings.HasPrefix(rest, operator) {
			return true
		}
	}
	return false
}

func isKeyword(word string) bool {
	switch word {
	case "str", "string", "String", "&str", "bytes", "int", "bool", "boolean", "number", "any", "Any", "SecretStr",
		"await", "new", "yield", "lambda", "function", "func", "async", "not", "try", "if", "match":
		return true
	}
	return false
}
