package secret

import "strings"

func inURL(c byte) bool { return c > ' ' && !isQuote(c) && c != '<' && c != '>' }

// url hides the password in the URL whose "://" ends at start, or a token that
// stands in place of the user.
func (s *scanner) url(start int) {
	for _, hook := range [...]string{"hooks.slack.com/services/", "discord.com/api/webhooks/"} {
		if s.has(start, hook) { // the address is itself the secret
			s.hide(start+len(hook), s.skip(start+len(hook), func(c byte) bool { return isSlug(c) || c == '/' }))
			return
		}
	}
	ahead := s.peek(start, lookahead)
	user := span(ahead, func(c byte) bool { return inURL(c) && c != ':' && c != '/' && c != '?' && c != '[' })
	if s.at(start+user) != ':' || user == len(ahead) {
		if name, _, found := strings.Cut(ahead[:user], "@"); found && len(name) >= 20 && all(name, isAlnum) && some(name, isDigit) {
			s.hide(start, start+len(name))
		}
		return
	}
	rest := ahead[user+1:]
	if port := span(rest, isDigit); port > 0 && port < len(rest) && oneOf(rest[port], "/?,") {
		return
	}
	// People leave / and @ unescaped in passwords, so take the last @ before the path.
	at := -1
	for i := 0; i < len(rest) && inURL(rest[i]) && !strings.HasPrefix(rest[i:], "://"); i++ {
		if rest[i] == '@' {
			at = i
		} else if at >= 0 && oneOf(rest[i], "/?,") {
			break
		}
	}
	if at > 0 {
		s.tokens(start, start+span(ahead, isWord))
		s.literal(password, start+user+1, start+user+1+at)
	}
}

// dataSource hides the password in user:password@tcp(host), whose @ is at i.
func (s *scanner) dataSource(i int) {
	if !s.has(i, "@tcp(") && !s.has(i, "@unix(") {
		return
	}
	start := i
	for start > max(s.copied, i-glance) && inURL(s.text[start-1]) {
		start--
	}
	if colon := strings.IndexByte(s.text[start:i], ':'); colon >= 0 && !strings.HasPrefix(s.text[start+colon:], "://") {
		s.literal(password, start+colon+1, i)
	}
}
