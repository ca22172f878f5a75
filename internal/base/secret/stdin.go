package secret

import "strings"

// readsSecret reports whether a command takes a secret on its standard input.
func readsSecret(command string) bool {
	var program, last string
	for word := range strings.FieldsSeq(command) {
		word = strings.Trim(word, `"')`)
		name, isStdinFlag := strings.CutSuffix(word, "-stdin")
		switch {
		case isStdinFlag && strings.HasPrefix(word, "--") && kindOf(name) >= credential,
			word == "--with-token", word == "--passphrase-fd", word == "--passphrase-fd=0", word == "--with-api-key",
			word == "chpasswd", word == "--stdin" && program == "passwd",
			last == "sudo" && (word == "-S" || word == "-kS" || word == "-Sk" || word == "--stdin"),
			(last == "secret" || last == "secrets") && (word == "set" || word == "put" || word == "create"),
			(word == "-" || word == "/dev/stdin" || word == "stdin") && strings.HasPrefix(last, "-") &&
				(last == "-pass" || last == "-passin" || kindOf(strings.TrimSuffix(last, "-file")) >= credential):
			return true
		case word == "passwd":
			program = word
		}
		last = word
	}
	return false
}

// commandAt gives the text from i to the end of its command, or a glance at that.
func (s *scanner) commandAt(i int) string {
	ahead := s.peek(i, 2*glance)
	for n := range len(ahead) {
		if oneOf(ahead[n], ";|&") || ahead[n] == '\n' && strings.TrimSpace(ahead[:n]) != "" && ahead[n-1] != '\\' {
			return ahead[:n]
		}
	}
	return ahead
}

// piped hides the arguments, from i on, of an echo or a printf whose output is read as a secret.
func (s *scanner) piped(i int) {
	const maxArguments = 8
	var starts [maxArguments]int
	limit := min(len(s.text), i+lookahead-2*glance)
	for n := 0; n < maxArguments && i < limit; n++ {
		if i = s.skipBlanks(i); s.has(i, "\\\n") {
			i = s.skipBlanks(i + 2)
		}
		if s.at(i) == '|' && readsSecret(s.commandAt(i+1)) {
			for _, start := range starts[:n] {
				word := strings.TrimLeft(s.peek(start, 4), `\"'`)
				isOption := len(word) > 1 && word[0] == '-' && oneOf(word[1], "neE-") && strings.IndexByte(word, ' ') > 0
				if !isOption && !strings.HasPrefix(word, "%s") {
					s.stdinWord(start, limit)
				}
			}
		}
		end := s.shellWordEnd(i, limit)
		if end == i {
			return
		}
		starts[n], i = i, end
	}
}

// shellWordEnd steps over one word of a shell line, with its quotes.
func (s *scanner) shellWordEnd(i, limit int) int {
	var open byte
	for start := i; i < limit && !s.endsLine(i, 0); i++ {
		switch c := s.text[i]; {
		case c == open:
			open = 0
		case open != 0:
		case isQuote(c) && (i == start || isAlnum(s.at(i+1)) || oneOf(s.at(i-1), `\$`)):
			open = c
		case c == '$' && s.at(i+1) == '(':
			open = ')'
		case c <= ' ' || oneOf(c, ";|&<>)") || isQuote(c):
			return i
		}
	}
	return i
}

func (s *scanner) stdinWord(start, limit int) {
	if !s.quoted(password, start) {
		s.literal(password, start, s.shellWordEnd(start, limit))
	}
}

// hereText hides the here-string or the one-line here-document at i, if its command reads a secret.
func (s *scanner) hereText(i int) {
	from := max(0, i-2*glance)
	before := s.text[from:i]
	for n := len(before) - 1; n >= 0; n-- {
		if oneOf(before[n], ";|&") || before[n] == '\n' && s.at(from+n-1) != '\\' {
			before = before[n+1:]
			break
		}
	}
	after := s.commandAt(i)
	pipedToReader := s.at(i+len(after)) == '|' && readsSecret(s.commandAt(i+len(after)+1))
	if !readsSecret(before) && !readsSecret(after) && !pipedToReader {
		return
	}
	if s.has(i, "<<<") {
		s.stdinWord(s.skipBlanks(i+3), len(s.text))
	} else if n := strings.IndexByte(s.peek(i, 2*glance), '\n'); n >= 0 {
		start := s.skipBlanks(i + n + 1)
		s.literal(password, start, s.skip(start, func(c byte) bool { return c != '\n' && c != '\r' }))
	}
}

// pgpass hides the password of a line such as host:5432:db:user:password, given its first colon.
func (s *scanner) pgpass(colon int) {
	i := colon + 1
	var fields [3]string
	for n := range fields {
		ahead := s.peek(i, 128)
		fields[n] = ahead[:span(ahead, func(c byte) bool { return isWord(c) || c == '*' || c == '@' })]
		if i += len(fields[n]) + 1; fields[n] == "" || s.at(i-1) != ':' {
			return
		}
	}
	isName := func(field string) bool { return field == "*" || isLetter(field[0]) || field[0] == '_' }
	isPort := fields[0] == "*" || len(fields[0]) >= 4 && len(fields[0]) <= 5 && all(fields[0], isDigit)
	isIPv6 := len(fields[1]) <= 4 && len(fields[2]) <= 4 && all(fields[1], isHex) && all(fields[2], isHex)
	if isPort && isName(fields[1]) && isName(fields[2]) && !isIPv6 {
		s.argument(password, i)
	}
}
