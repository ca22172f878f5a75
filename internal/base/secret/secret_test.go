package secret

import (
	"math/rand"
	"strings"
	"testing"
	"unicode/utf8"
)

// fake builds a token at run time, so that no scanner finds one in this file.
func fake(prefix string, n int) string {
	return prefix + strings.Repeat("A1b2C3d4E5f6G7h8Z9", n)[:n]
}

var (
	keyBegin = "-----BEGIN RSA PRIV" + "ATE KEY-----"
	keyEnd   = "-----END RSA PRIV" + "ATE KEY-----"
	keyLine  = "«" + fake("MII+/", 59) + "»"
)

// In each of these, «…» is what must become the marker; the rest must stay.
var secrets = []string{
	// Variables.
	"API_KEY=«abc123»", "export DB_PASSWORD=«hunter» && make", "TOKEN=«abc»; make", "PGPASSWORD=«pw» psql -h db",
	`export SECRET="«two words»" X=1`, `PASSWORD='«it'\''s me»' run`, `PASSWORD="«a\"b»" run`, "PASSWORD=«p@ss&w;o,r\"d!» run",
	"DB_PASS=«letmein»\r\nPORT=80\r\n", "MYSQL_PWD=«root» mysql", "STRIPE_KEY=«abcdef»", "API_KEY_PROD=«abcdef»", "TOKEN2=«abcdef»",
	"SECRET_KEY_BASE=«0123456789abcdef0123456789abcdef01234567»", "POSTGRES_PASSWORD=«password»", "password=«123456»",
	"AWS_SECRET_ACCESS_KEY=«/wJalr/K7MDENG+bPx»", "PASSWORD=«$2b$10$abcdef»", "PASSWORD=«pässwörd»", "PASSWORD=«a\\ b» x",
	`PASSWORD="«never closed»` + "\nnext", "SECRET=\"«one»\n«two»\"\nX=1", `docker run -e "DB_PASSWORD=«a b»" img`, `PASSWORD="«!@#$%^&*»"`,
	`bash -c "TOKEN=«abc» make"`, `printf 'A=1\nTOKEN=«abc»\nB=2\n'`, "${DB_PASSWORD:-«hunter»}", "+API_KEY=«abc»", "-API_KEY=«abc»",
	"     3\tAPI_KEY=«abc»", ".env:3:API_KEY=«abc»", "\x1b[31mAPI_KEY\x1b[0m=«abc»", "\ufeffAPI_KEY=«abc»", "TOKEN := «abc123»",
	"ENV API_KEY «abc123»", "set -gx API_KEY «abc123»", "aws configure set aws_secret_access_key «abc/def»", `$env:API_KEY = "«abc»"`,
	"//registry.example/:_authToken=«abc-def»", "Server=db;Password=«hunter»;User=me", "Server=db;Uid=me;Pwd=«hunter»;", "(password=«hunter2»)",
	// Files.
	`{"password":"«a b»","user":"me"}`, `{"apiKey": "«x»"}`, `{"password": «123456», "n": 1}`, `{"password":«123456»}`, `{'client_secret': '«x»'}`,
	`curl -d "{\"password\":\"«a b»\",\"n\":1}"`, `"{\\\"token\\\": \\\"«abc»\\\"}"`, `{"a":"b","password":"«!x»"}`,
	"password: «hunter»\nuser: me", "  db_password: «correct horse battery» # mine", "- token: «abcdef»", "password: '«it''s»'", "secret: «secret»",
	"api-key: «abc123»\r\n", "password : «hunter2»", "{user: me, password: «hunter2», port: 1}", "config.yml:3:password: «hunter»", "password:«hunter2»",
	"private_key: |\n  «one»\n\n  «two»\nnext: 1", "- name: DB_PASSWORD\n  value: «hunter»\n", `{"name": "API_KEY", "value": "«x»"}`,
	`token = "«abc»"`, "secret = \"\"\"\n«one»\n«two»\n\"\"\"", "password = «letmein»", "aws_secret_access_key = «wJalr/K7+x»", "token = «abc123»",
	"spring.datasource.password=«hunter»", "api.key=«abc»", "<password>«a b»</password>", `<add key="ApiKey" value="«x»"/>`,
	"machine example.com login me password «hunter»", `"auth": "«` + fake("", 28) + `»"`, "key=«" + fake("", 32) + "»", `echo "password: «hunter»" > f`,
	// Code.
	`password := "«x»"`, `const apiKey = '«x»';`, `password: str = "«x»"`, `var password string = "«x»"`, `'password' => '«x»',`, `SECRET = b"«x»"`,
	`os.environ["API_KEY"] = "«x»"`, `os.Setenv("API_KEY", "«x»")`, `connect(user="me", password="«x»")`, `{user: 'me', pass: '«xyz»'}`,
	"CREATE USER me IDENTIFIED BY '«x»';", "ALTER ROLE me WITH PASSWORD '«x»';", "Your password: «hunter»", "using token: «a1b2c3d4» for login",
	"my password is «hunter2», log in", `the API token is "«abc»"`, "${TOKEN:-«" + strings.Repeat("x", 300) + "»}",
	`const char password[] = "«x»";`, `{"auths": {"r": {"auth": "«dXNlcjpwYXNzd29yZA==»"}}}`,
	// Command lines.
	"cli --token «abc» -v", "cli --password=«abc» -v", "cli --api-key '«a b»' x", "cli --password \\\n  «abc»", `["cli", "--token", "«abc»"]`,
	"java -Ddb.password=«abc» -jar x", "keytool -storepass «changeit»", "mysql -u root -p«abc» db", "/usr/bin/mysqldump -p'«a b»' db",
	"mysql -h db \\\n -p«abc»", "sshpass -p «abc» ssh -p 22 host", "docker login -u me -p «abc» registry", "redis-cli -a «abc» ping",
	"curl -u me:«abc» https://x", `curl -sSu "me:«a b»" x`, "curl --user=me:«abc» x", "curl -ume:«abc» x", "curl -b '«sid=1»' x",
	"twine upload -u me -p «abc» dist/*", "python -m twine upload -p«abc» x", "uv publish -p «abc»", "ipmitool -p 623 -P «abc»",
	// Standard input.
	"echo «abc» | docker login -u me --password-stdin r.example", "echo -n '«a | b»'|helm registry login r --password-stdin", "echo «abc»|sudo -S ls",
	`printf '%s\n' "«abc»" | gh auth login --with-token`, "echo «abc» \\\n | podman login \\\n --password-stdin", "echo «me:abc» | chpasswd",
	`sh -c "echo «abc» | docker login --password-stdin"`, `sh -c "echo \"«abc»\" | docker login --password-stdin"`, "echo «abc» | gh secret set NAME",
	"docker login --password-stdin <<< «abc»", `docker login --password-stdin <<<"«a b»" && ls`, "docker login --password-stdin <<EOF\n«abc»\nEOF",
	"cat <<EOF | docker login --password-stdin\n«abc»\nEOF",
	// PostgreSQL's password file.
	"db.example:5432:app:me:«abc»\n*:*:*:postgres:«a\\:b»", "echo 'localhost:5432:*:me:«abc»' >> ~/.pgpass", "     1\t10.0.0.1:6432:db:me@srv:«abc»",
	// URLs and headers.
	"postgres://me:«abc»@db:5432/x", "redis://:«a@b»@db/0", "https://me:«a/b»@host/x", "https://«" + fake("", 30) + "»@host/x",
	"{\"api_key\":\n    \"«abc123»\"}", "const password =\r\n  '«hunter2»';",
	"https://me@example.com:«abc»@host/x", "me:«abc»@tcp(db:3306)/x", "https://x/?a=1&access_token=«abc»&b=2", `curl "https://x/?api_key=«abc»"`,
	"https://hooks.slack.com/" + "services/«T0/B0/xyz»", "Authorization: Bearer «abc»\nHost: x", "> authorization: Basic «YTpi»", "Authorization: «abc»",
	`curl -H "Authorization: token «abc»" x`, "curl -H 'X-Api-Key: «abc»' x", "curl -H 'X-Api-Key:«abc»' x", "curl -H 'PRIVATE-TOKEN: «abc»' x",
	"Cookie: «a=1; b=2»\nHost: x", "Set-Cookie: «sid=x; Path=/»", `{"Authorization": "Bearer «abc»"}`, `Authorization: Digest «username="a", response="b"»`,
	`req.Header.Set("Authorization", "Bearer «abc»")`, "sent Bearer «abc123def456» today",
	// Shapes.
	"«" + fake("gh"+"p_", 36) + "»", "a «" + fake("github"+"_pat_", 82) + "».", "«" + fake("gl"+"pat-", 20) + "»", "«AK" + "IA" + "IOSFODNN7EXAMPLE»",
	"«" + fake("xo"+"xb-1234-5678-", 24) + "»", "«" + fake("sk_"+"live_", 24) + "»", "«" + fake("sk"+"-", 48) + "»", "«" + fake("sk-"+"proj-a_", 48) + "»",
	"«" + fake("sk-"+"ant-api03-", 90) + "»", "«" + fake("AI"+"za", 35) + "»", "«" + fake("np"+"m_", 36) + "»", "«" + fake("h"+"f_", 34) + "»",
	`"a\n«` + fake("gh"+"s_", 36) + `»\n"`, "x%3D«" + fake("gh"+"o_", 36) + "»", "TestLogin/with_«" + fake("gh"+"p_", 36) + "»",
	"«" + fake("ey"+"J", 17) + fake(".ey"+"J", 40) + fake(".", 43) + "»",
	// Keys.
	keyBegin + "\n" + keyLine + "\n" + keyLine + "\n«ab==»\n" + keyEnd + "\nafter", keyBegin + "\r\n" + keyLine + "\r\n«ab»\r\n" + keyEnd,
	keyBegin + "\n" + keyLine + "\n«MI»", keyBegin + "\nProc-Type: 4,ENCRYPTED\n\n" + keyLine + "\n" + keyEnd,
	`{"k": "` + keyBegin + `\n` + keyLine + `\n` + keyEnd + `\n"}`, keyBegin + " «" + fake("", 64) + " ab==» " + keyEnd,
	"1→" + keyBegin + "\n2→" + keyLine + "\n«3→ab==»\n4→" + keyEnd, "# " + keyBegin + "\n# " + keyLine + "\n# «ab»\n# " + keyEnd,
	`"` + keyBegin + `\n" +` + "\n\t\"" + keyLine + `\n" +` + "\n\t\"«ab==»" + `\n" +` + "\n\t\"" + keyEnd + `"`,
	"PRIVATE_KEY=\"" + keyBegin + "\n" + keyLine + "\n" + keyEnd + "\"\nX=1",
}

var readable = []string{
	`echo "$TOKEN" | docker login --password-stdin`, "echo $(cat f) | docker login --password-stdin", "echo hi; cat f | docker login --password-stdin",
	"echo hi | sudo tee f", "echo y | sudo ls -S", "cat <<< hi", "x = 1 << 3", "cargo publish -p core", "twine check x && mkdir -p a", "docker run -p 80:80 x",
	"a.go:1234:5:warning:x", "fe80:1234:abcd:ef01:1:2", "daemon:*:1:1:x:/", "a.py:12:x:y:z", "localhost:5432:app:me:$PGPASSWORD",
	"", "max_tokens=100", "key=len", "sorted(x, key=len)", "token_count: 12", "tokenizer=bert", "author: Me", "password_file=/x", "PRIMARY_KEY=id",
	"token := lexer.Next()", "token := current", `password = os.Getenv("X")`, `password = os.environ["X"]`, "token = tokens[i]", "self.password = password",
	"const token = await login();", "token = next_token", "apiKey: process.env.API_KEY,", "password: string;", "def f(password: str, token: Token):",
	`tokens[] = x`, `token[0] = "a"`, `token[] = next()`, `auth: "Keycloak"`, `key = "defaultValue"`,
	"credentials:\n  \"file\": x",
	"Token: tok,", "f(token=token, password=pw)", "f(api_key=settings.KEY)", "if token == x {", "case token:", "token = None", "let token = Token::new(1);",
	"def read(name, pwd=None):", "node_token = ast_node.type", "machine string\nlogin string\npassword string",
	`input("Password: ")`, `"token=" + tok`, `grep "password=" file`, `printf("token: %s\n", t)`, `f"Bearer {token}"`, "token => token.kind", `password = ""`,
	`{"Authorization": "Bearer " + tok}`, "Authorization: `Bearer ${token}`", `"password": {`, `credentials: "include"`, "id-token: write", "has_password: x",
	"TOKEN=$TOKEN", `TOKEN="${TOKEN}"`, "TOKEN=$(cat f)", "TOKEN=`cat f`", "token: ${{ secrets.TOKEN }}", "TOKEN=<your token>", "TOKEN=", "TOKEN= make", "${TOKEN:?unset}",
	`curl -H "Authorization: Bearer $TOKEN" x`, `curl -u "$U:$P" x`, "PWD=/home/x", "PWD=/srv/app", "OLDPWD=/x", "GOOGLE_APPLICATION_CREDENTIALS=/home/x/c.json",
	"--- PASS: TestToken (0.00s)", "PASS: 3", "PASS: test_a", "pass=3 fail=0", "# pass 3", "tests/test_auth.py::test_password PASSED", "auth_token.go:12: want x",
	"FAILED tests/a.py::test_token - assert 1", "TestToken: want 1", "ok  \tapp/token\t0.1s", "app/token: build failed", "cat: /etc/passwd: No such file",
	"invalid token: expired", "SyntaxError: Unexpected token: '}'", "test_password (tests.Auth) ... ok", "test auth::token::parses ... ok",
	"mkdir -p x", "mysql -p db", "mysql -P3306 db", "mysql db; mkdir -pv x", "docker run -p 80:80 x", "sort -u a:b", "docker run -u 1:1 x", "ssh -p 22 x",
	"docker login --password-stdin x", "cli --token --verbose", "--token TOKEN   the token", "--password string   Password", "cli --max-tokens 100",
	"https://example.com:8080/a@b", "git@github.com:a/b.git", "ssh://git@host/x", "http://[::1]:80/@x", "postgres://me:${PW}@db/x", "Bearer authentication is used",
	"commit 3777cbe0123456789abcdef0123456789abcdef0", "key=3777cbe0123456789abcdef0123456789abcdef0", "key: 123e4567-e89b-12d3-a456-426614174000",
	"task-runner-for-the-long-name", "sk-learn-is-a-long-package-name", "npm_config_registry_of_the_long_name", "the password is wrong",
	`strings.HasPrefix(s, "` + keyBegin + `")` + "\nreturn x + y", "-----BEGIN CERTIFICATE-----\n" + fake("", 64),
}

func unmark(marked string) (text, want string) {
	text = strings.NewReplacer("«", "", "»", "").Replace(marked)
	for {
		before, rest, found := strings.Cut(marked, "«")
		if want += before; !found {
			return text, want
		}
		_, marked, _ = strings.Cut(rest, "»")
		want += Marker
	}
}

func TestMask(t *testing.T) {
	for _, marked := range append(secrets, readable...) {
		text, want := unmark(marked)
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q)\n got %q\nwant %q", text, got, want)
		} else if got := Mask("one line\n" + text + "\n$ next line"); got != "one line\n"+want+"\n$ next line" {
			t.Errorf("between other lines, Mask(%q) = %q", text, got)
		}
	}
}

func TestMaskAllocatesNothingForCleanText(t *testing.T) {
	text := strings.Repeat("--- PASS: TestToken\nmax_tokens=100 token := lexer.Next()\n", 20)
	if n := testing.AllocsPerRun(5, func() { Mask(text) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestIsSecretName(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "api_key apiKey APIKey API_KEY x-api-key password Authorization clientSecret Cookie accessToken db_pass passwd private_key credentials",
		false: "max_tokens key author token_count tokenizer keyboard bypass pass passed secretary password_file public_key next_page_token session_id 1 é",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsSecretName(name) != want {
				t.Errorf("IsSecretName(%q) = %v", name, !want)
			}
		}
	}
}

func checkHead(t *testing.T, text, whole string, limit int) {
	t.Helper()
	head, masked, cut := MaskHead(text, limit)
	if !strings.HasPrefix(whole, head) || len(head) > limit || len(head) < min(len(whole), limit-3) ||
		cut != (head != whole) || masked == strings.HasPrefix(text, head) || utf8.ValidString(text) && !utf8.ValidString(head) {
		t.Fatalf("MaskHead(%q, %d) = %q, %v, %v; the whole is %q", text, limit, head, masked, cut, whole)
	}
}

func TestMaskHeadAgreesWithMask(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	pieces := append(secrets, readable...)
	for range 60 {
		var b strings.Builder
		for b.Len() < 20_000 {
			piece, _ := unmark(pieces[random.Intn(len(pieces))])
			b.WriteString(piece + []string{"\n", "\n", " ", ""}[random.Intn(4)])
		}
		whole := Mask(b.String())
		if Mask(whole) != whole {
			t.Fatalf("masking twice changes %q", whole)
		}
		for range 10 {
			checkHead(t, b.String(), whole, random.Intn(len(whole)+10))
		}
	}
}

func TestMaskHeadAtEveryCut(t *testing.T) {
	for _, marked := range secrets {
		text, whole := unmark(marked)
		for limit := range len(whole) + 2 {
			checkHead(t, text, whole, limit)
		}
	}
}

func TestMaskHeadOfLongSecrets(t *testing.T) {
	long := strings.Repeat("Z9", 20_000)
	for _, text := range []string{
		"TOKEN=" + long + " after", `{"password": "` + long + `"} after`, fake("gh"+"p_", 20) + long + " after",
		keyBegin + strings.Repeat("\n"+long[:64], 5000), "https://me:" + long[:4000] + "@host " + long,
	} {
		checkHead(t, text, Mask(text), 40)
	}
	head, masked, cut := MaskHead("TOKEN="+strings.Repeat(long, 60)+" after", 40)
	if head != "TOKEN="+Marker || !masked || !cut {
		t.Errorf("past the window: %q, %v, %v", head, masked, cut)
	}
}

func FuzzMask(f *testing.F) {
	for _, marked := range append(secrets, readable...) {
		text, _ := unmark(marked)
		f.Add(text, uint8(9))
	}
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		whole := Mask(text)
		if again := Mask(whole); again != whole {
			t.Fatalf("%q became %q, then %q", text, whole, again)
		}
		if utf8.ValidString(text) && !utf8.ValidString(whole) {
			t.Fatalf("%q became invalid UTF-8: %q", text, whole)
		}
		checkHead(t, text, whole, int(limit))
	})
}

func BenchmarkMask(b *testing.B) {
	const code = "func (s *Server) handle(w http.ResponseWriter, r *http.Request) error {\n\tuser, err := s.users.Find(r.Context(), id) // may be nil\n"
	for name, unit := range map[string]string{
		"code": code, "base64": fake("", 76) + "\n", "secrets": "API_KEY=abc123\nPORT=8080\n", "near misses": "token=$token ",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Mask(text)
			}
		})
	}
	text := strings.Repeat(code, 1<<20/len(code))
	b.Run("baseline strings.Fields", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			_ = strings.Fields(text)
		}
	})
	b.Run("head", func(b *testing.B) {
		for b.Loop() {
			MaskHead(text, 2048)
		}
	})
}
