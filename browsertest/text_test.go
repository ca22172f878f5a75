//go:build browser

package browsertest

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"timemachine/internal/testkit/testkit"
)

func TestRecordedTextStaysText(t *testing.T) {
	t.Parallel()
	const markup = `</script><!--<script>window.ran=1</script><img src=x onerror="window.ran=1">{{data}}&lt;`
	name, shown := "<img src=x onerror=ran=1>\u202egpj\n.txt", `<img src=x onerror=ran=1>\u202egpj\n.txt`
	a := newAgent(t, map[string]string{"a.txt": "a\n"})
	a.prompt(markup)
	a.write(name, markup+"\n\x1b[31mred\u2028\n")
	a.call("<b>"+markup, object{markup: markup, "__proto__": "x"}, func() (any, error) {
		a.put("constructor", "caf\xe9\n")
		if runtime.GOOS == "linux" {
			a.put("latin\xe9", "x\n")
		}
		return markup, nil
	})
	a.event("Stop")
	a.run(nil, "tm", "snap", "-m", markup)

	p := open(t, a.report("--prompts"), "#step-1")
	p.shows("#detail .path", shown)
	p.shows(".hunks", markup, `\x1b[31mred\u2028`)
	p.shows("#timeline h2", markup)
	p.shows("#chart", shown, "constructor")
	p.screenshot("hostile")
	p.press(kb.ArrowDown)
	p.shows("#detail h2", "<b></script>")
	p.shows("#detail dl", markup+markup)
	p.shows(".hunks", `caf\xe9`)
	if runtime.GOOS == "linux" {
		p.shows("#chart", `latin\xe9`)
	}
	p.press(kb.ArrowDown)
	p.shows("#detail .subject", markup)
	p.equals(`[window.ran, document.scripts.length, document.querySelectorAll("img, b").length]`, ",2,0")
	p.equals(`/[\0-\x08\x0b-\x1f\u202e\u2028]/.test(document.body.innerText)`, "false")
}

func TestSecretsAreMasked(t *testing.T) {
	t.Parallel()
	var body []string
	for _, c := range "abcdefghijkl" {
		body = append(body, "SECRET9"+strings.Repeat(string(c), 57))
	}
	key := "-----BEGIN RSA PRIVATE KEY-----\n" + strings.Join(body, "\n") + "\n-----END RSA PRIVATE KEY-----\n"
	a := newAgent(t, map[string]string{"deploy.txt": key, "app.yaml": "password: SECRETone\nport: 80\n"})
	a.prompt("Rotate")
	a.edit("deploy.txt", body[6], strings.ToUpper(body[6][:40])+body[6][40:])
	a.edit("app.yaml", "80", "81")
	a.write(".env", "UPSTREAM=SECRETtwo\n")
	a.edit("app.yaml", "SECRETone", "SECRETnew")
	a.bash("echo MIRROR=SECRETthree >> .env && cp .env env.bak && grep -r UPSTREAM .")
	file := a.report()

	p := open(t, file, "#step-1")
	p.shows(".line.removed", "[masked]")
	p.goTo(2)
	p.shows(".hunks", "password: [masked]", "port: 81")
	p.goTo(3)
	p.shows(".hunks", "UPSTREAM=[masked]")
	page, err := os.ReadFile(file)
	p.check(err)
	if _, rest, found := strings.Cut(string(page), "SECRET"); found {
		t.Errorf("the page holds SECRET%.40s", rest)
	}
}

func TestASuspectsHunkNumbersItsLinesPastThoseLeftOut(t *testing.T) {
	t.Parallel()
	a := &agent{T: t, Scratch: testkit.New(t)}
	s := testkit.NewSession(t, a.Home, a.Project, map[string]string{"a.txt": strings.Repeat("old\n", 20) + "end\n"})
	s.Run("")
	s.Change(map[string]string{"a.txt": strings.Repeat("new\n", 30) + "end\n"})
	s.Run("a.txt: wrong")
	p := open(t, a.report(), "")
	p.shows(".suspect .hunks", "8 more removed", "18 more added")
	p.equals(`[...document.querySelector(".suspect .line:last-child").children].map((e) => e.textContent)`, "21,31, ,end")
}
