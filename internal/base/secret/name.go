package secret

import "strings"

// A kind is what a name says about the value it is given.
type kind int

const (
	ordinary   kind = iota
	doubtful        // "key", "auth": a secret only if the value looks random
	short           // "pass", "pwd": also a test's verdict and a folder
	credential      // tokens and keys, which programs generate
	password        // chosen by people, so it may be any word
	header          // Authorization and Cookie, whose values hold spaces
)

const maxName = 128

// IsSecretName reports whether a field of that name holds a secret, as
// api_key, password, Authorization and clientSecret do, and max_tokens, key
// and author do not.
func IsSecretName(name string) bool { return kindOf(strings.TrimSpace(name)) >= credential }

// kindOf judges a name by its last word, since that is the noun: a
// password_file is a file, and a token_count is a count.
func kindOf(name string) kind {
	name = name[max(0, len(name)-maxName):]
	var lastBuf, beforeBuf [maxName]byte
	rest, last := lastWord(name, &lastBuf)
	for rest != "" && isVariant(last) {
		rest, last = lastWord(rest, &lastBuf)
	}
	k := nounKind(last)
	if k == ordinary {
		return ordinary
	}
	_, before := lastWord(rest, &beforeBuf)
	switch string(before) {
	case "is", "has", "no", "use", "require", "requires", "show", "hide", "ask", "max", "min", "num", "per", "public", "pub":
		return ordinary
	}
	shouted := len(before) > 0 && !some(name, isLower)
	switch string(last) {
	case "key":
		return keyKind(before, shouted)
	case "token":
		switch string(before) {
		case "next", "prev", "previous", "current", "first", "last", "start", "end", "page", "cancel", "cancellation",
			"eos", "bos", "eof", "pad", "unk", "sep", "cls", "mask", "stop", "unexpected", "expected":
			return doubtful
		}
	case "pass", "pwd", "pw":
		switch string(before) {
		case "", "first", "second", "last", "single", "multi", "test", "tests", "should", "all", "old", "fastcgi", "render":
			return short
		}
	case "auth":
		if shouted || string(before) == "basic" || rest == "_" {
			return credential
		}
	}
	return k
}

func nounKind(word []byte) kind {
	switch string(word) {
	case "key", "auth", "sig", "signature", "salt", "pat":
		return doubtful
	case "pass", "pwd", "pw", "sshpass", "dbpass", "storepass", "keypass", "requirepass", "passcode", "passwords":
		return password
	case "authorization", "cookie", "cookies":
		return header
	case "credential", "credentials", "creds", "secrets", "jwt", "bearer":
		return credential
	}
	for _, suffix := range [...]string{"password", "passwd", "passphrase", "secret"} {
		if endsIn(word, suffix) {
			return password
		}
	}
	for _, suffix := range [...]string{"token", "apikey", "accesskey", "secretkey", "privatekey", "authkey"} {
		if endsIn(word, suffix) {
			return credential
		}
	}
	return ordinary
}

func endsIn(word []byte, suffix string) bool {
	return len(word) >= len(suffix) && string(word[len(word)-len(suffix):]) == suffix
}

// keyKind tells the keys that open things from the keys of maps and tables.
// In an environment variable, an unfamiliar one is taken for a service's.
func keyKind(before []byte, shouted bool) kind {
	switch string(before) {
	case "api", "secret", "private", "priv", "access", "auth", "signing", "encryption", "master", "license", "licence",
		"app", "account", "client", "consumer", "subscription", "service", "role", "deploy", "ssh", "hmac", "jwt", "admin":
		return credential
	case "primary", "foreign", "sort", "partition", "cache", "storage", "object", "hash", "map", "index", "group",
		"unique", "idempotency", "routing", "config", "context", "query", "state", "project", "hot":
		return doubtful
	}
	if shouted {
		return credential
	}
	return doubtful
}

// isVariant reports whether a word only says which copy of a thing is meant,
// as in API_KEY_PROD and SECRET_KEY_BASE.
func isVariant(word []byte) bool {
	switch string(word) {
	case "prod", "production", "staging", "dev", "live", "old", "new", "value", "base", "b", "v", "hex", "data", "confirmation":
		return true
	}
	return false
}

// lastWord cuts the last word off a name in any of the usual styles, and gives
// it in lower case without the digits that follow it.
func lastWord(name string, buf *[maxName]byte) (rest string, word []byte) {
	end := len(name)
	for end > 0 && !isLetter(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && isLower(name[start-1]) {
		start--
	}
	for capitals := start == end; start > 0 && isUpper(name[start-1]); {
		if start--; !capitals {
			break
		}
	}
	for i := start; i < end; i++ {
		buf[i-start] = name[i] | 0x20
	}
	return name[:start], buf[:end-start]
}
