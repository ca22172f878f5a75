package secret

import "strings"

// A command is a program whose short flags carry secrets. The same flags mean
// other things elsewhere, as in mkdir -p and sort -u.
type command struct {
	password string // letters of the flags that take a password
	attached bool   // the password must touch its flag: a lone -p prompts for it
	once     bool   // later flags belong to the command that it runs
}

var (
	mysql   = command{password: "p", attached: true}
	sshpass = command{password: "p", once: true}
	login   = command{password: "p"}
	redis   = command{password: "a"}
	capital = command{password: "P"}
	ldap    = command{password: "w"}
	curl    command
)

func (s *scanner) noteCommand(start, end int) {
	switch s.text[start:end] {
	case "echo", "printf":
		s.piped(end)
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlsh", "mariadb", "mariadb-dump", "7z", "7za", "7zz", "rar", "unrar":
		s.command = &mysql
	case "sshpass":
		s.command = &sshpass
	case "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "mongostat", "mongotop", "mongofiles",
		"twine", "cqlsh", "cypher-shell", "rabbitmqadmin", "useradd", "usermod", "unlock-keychain", "create-keychain", "altool":
		s.command = &login
	case "publish", "upload":
		switch s.wordBefore(start) {
		case "uv", "poetry", "maturin": // to cargo publish, -p is a package
			s.command = &login
		case "pdm":
			s.command = &capital
		case "hatch":
			s.command = &redis
		}
	case "login":
		switch s.wordBefore(start) {
		case "docker", "podman", "buildah", "skopeo", "nerdctl", "oras", "registry", "az", "oc", "cf", "auth", "finch", "fly":
			s.command = &login
		}
	case "redis-cli", "valkey-cli":
		s.command = &redis
	case "zip", "unzip", "sqlcmd", "bcp", "ipmitool", "mosquitto_pub", "mosquitto_sub": //nolint:misspell // the programs' own name
		s.command = &capital
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "add-generic-password", "add-internet-password":
		s.command = &ldap
	case "curl":
		s.command = &curl
	}
}

// flag hides the argument of a flag that takes a secret, and reports whether
// the word was one. The form --name=value is an assignment like any other.
func (s *scanner) flag(start, end int) bool {
	word := s.text[start:end]
	if len(word) < 2 || s.at(start-1) > ' ' && !isQuote(s.at(start-1)) {
		return false
	}
	value := s.nextArgument(end)
	if s.command != nil && s.commandFlag(start, end, value) {
		return true
	}
	// One dash at the start of a line is a removed line of a diff.
	if value == end || word[1] != '-' && (s.at(start-1) == '\n' || len(word) < len("-token")) {
		return false
	}
	k := kindOf(word)
	if k == ordinary || oneOf(s.at(value), "-=:|<>&") {
		return false
	}
	// Help text names the argument in capitals or by its type, or describes it after a gap.
	next := s.text[value:s.wordEnd(value, value+glance, 0)]
	if isKeyword(next) || all(next, func(c byte) bool { return isUpper(c) || c == '_' }) && kindOf(next) != ordinary ||
		value > end+1 && isBlank(s.at(end+1)) && isProse(next) {
		return true
	}
	s.argument(k, value)
	return true
}

// nextArgument gives the start of the argument after the one that ends at i,
// on a command line or in a list of strings. It gives i when there is none.
func (s *scanner) nextArgument(i int) int {
	if isQuote(s.at(i)) && s.at(i+1) == ',' {
		if next := s.skipBlanks(i + 2); isQuote(s.at(next)) {
			return next
		}
	}
	next := s.skipBlanks(i)
	if next > i && s.has(next, "\\\n") {
		return s.skipBlanks(next + 2)
	}
	return next
}

func (s *scanner) commandFlag(start, end, value int) bool {
	word := s.text[start:end]
	if s.command == &curl {
		return s.curlFlag(start, end, value)
	}
	if !oneOf(word[1], s.command.password) {
		return false
	}
	if len(word) > 2 || value == end {
		value = start + 2
	} else if s.command.attached || s.at(value) == '-' {
		return true
	}
	if s.command.once {
		s.command = nil
	}
	// After an image named like the client, -p publishes a port.
	if ports := s.peek(value, span(s.peek(value, 24), func(c byte) bool { return isDigit(c) || c == ':' })); !strings.Contains(ports, ":") {
		s.argument(password, value)
	}
	return true
}

func (s *scanner) curlFlag(start, end, value int) bool {
	word := s.text[start:end]
	if s.at(end) == '=' && word[1] == '-' {
		value = end + 1
	}
	switch {
	case word == "-b":
		if strings.Contains(s.peek(value, span(s.peek(value, glance), func(c byte) bool { return c > ' ' })), "=") {
			s.argument(header, value)
		}
		return true
	case word == "--user" || word == "--proxy-user":
	case value > end && all(word[1:], isLetter) && oneOf(word[len(word)-1], "uU"):
	case oneOf(word[1], "uU"):
		value = start + 2
	default:
		return false
	}
	quote, escapes := s.quoteAt(value)
	if quote >= 0 {
		value = quote + 1
	}
	user := span(s.peek(value, glance), func(c byte) bool { return c > ' ' && c != ':' && !isQuote(c) })
	if from := value + user + 1; s.at(from-1) == ':' {
		if quote >= 0 {
			to, _ := s.closingQuote(from, len(s.text), s.text[quote], escapes)
			s.literal(password, from, to)
		} else {
			s.argument(password, from)
		}
	}
	return true
}

// argument hides one word of a command line.
func (s *scanner) argument(k kind, i int) {
	if i >= len(s.text) || s.quoted(k, i) {
		return
	}
	quote := s.enclosing(i)
	if isSecretValue(k, s.text[i:s.wordEnd(i, i+glance, quote)]) {
		s.hide(i, s.wordEnd(i, len(s.text), quote))
	}
}
