//go:build browser

package browsertest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"timemachine/internal/testkit/testkit"
)

// browser is started once; each test has a tab of its own.
var browser context.Context

func TestMain(m *testing.M) {
	stop, err := startBrowser()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%v\nInstall Chromium, or name it in CHROMIUM.\n", err)
		os.Exit(1)
	}
	code := testkit.Main(m)
	stop()
	os.Exit(code)
}

func startBrowser() (stop func(), err error) {
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "tm-browser-")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Env("HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	browser, _ = chromedp.NewContext(allocator)
	stop = func() {
		_ = chromedp.Cancel(browser) // stopAllocator kills one that would not close
		stopAllocator()
		os.RemoveAll(home)
	}
	if err := chromedp.Do(browser); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

// tab is one open page. Its test fails if the page logs anything or requests anything but itself.
type tab struct {
	*testing.T
	ctx context.Context
	url string

	mu     sync.Mutex
	faults []string
}

func open(t *testing.T, file, fragment string) *tab {
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	p := &tab{T: t, ctx: ctx, url: "file://" + file}
	p.check(chromedp.Listen(ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && sent.Request.URL != p.url && sent.Request.URL != "data:," {
			p.fault("request: " + sent.Request.URL)
		}
	}))
	console := chromedp.Console(ctx)
	go func() {
		for message, err := range console {
			if err != nil {
				return
			}
			p.fault("console: " + message.Text)
		}
	}()
	t.Cleanup(func() {
		for _, fault := range p.takeFaults() {
			t.Error(fault)
		}
		closeTab()
		cancel()
	})
	_, err := chromedp.Call(ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	p.check(err)
	p.systemTheme("light")
	p.do(chromedp.EmulateViewport(1360, 860), chromedp.Navigate(p.url+fragment))
	return p
}

func (p *tab) fault(what string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, what)
}

func (p *tab) takeFaults() (faults []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	faults, p.faults = p.faults, nil
	return faults
}

func (p *tab) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	p.check(chromedp.Do(p.ctx, actions...))
}

func (p *tab) press(keys ...string) {
	p.Helper()
	for _, key := range strings.Join(keys, "") {
		if key != '/' {
			p.do(chromedp.KeyEvent(string(key)))
			continue
		}
		// KeyEvent types the character apart from the key, so the page could not prevent it.
		_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
		p.check(err)
	}
}

// click uses the mouse on the first element that matches, so it fails where something covers that.
func (p *tab) click(selector string) {
	p.Helper()
	at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(`{
		const e = document.querySelector(%q); e.scrollIntoView({block: "center"});
		const r = e.getBoundingClientRect(); [r.x + r.width / 2, r.y + r.height / 2] }`, selector)))
	p.check(err)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p *tab) systemTheme(theme string) {
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
	})
	p.check(err)
}

func (p *tab) eval(expression string) string {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	p.check(err)
	return value
}

// await gives the page time to react, and reports the value that it settled on.
func (p *tab) await(expression, want string, holds func(got, want string) bool) {
	p.Helper()
	got := p.eval(expression)
	for began := time.Now(); !holds(got, want); got = p.eval(expression) {
		if time.Since(began) > 5*time.Second {
			p.Fatalf("%s\n got: %.2000s\nwant: %s", expression, got, want)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (p *tab) equals(expression, want string) {
	p.Helper()
	p.await(expression, want, func(got, want string) bool { return got == want })
}

func (p *tab) shows(selector string, wants ...string) {
	p.Helper()
	for _, want := range wants {
		p.await(fmt.Sprintf("document.querySelector(%q)?.textContent", selector), want, strings.Contains)
	}
}

// at requires that the detail and the timeline agree on step n.
func (p *tab) at(n int) {
	p.Helper()
	p.equals(`[document.querySelector("#detail h2 a")?.textContent, document.querySelector("[aria-current]")?.hash]`, fmt.Sprintf("Step %d,#step-%[1]d", n))
}

// rows requires that exactly these steps are listed.
func (p *tab) rows(want string) {
	p.Helper()
	p.equals(`[...document.querySelectorAll(".row .number")].filter((e) => e.checkVisibility()).map((e) => e.textContent).join(" ")`, want)
}

func (p *tab) goTo(n int) {
	p.Helper()
	p.eval(fmt.Sprintf(`location.hash = "step-%d"`, n))
	p.at(n)
}

// busy is the processor time that the page's thread has used, which other load on the machine does not inflate.
func (p *tab) busy() time.Duration {
	all, err := chromedp.Call(p.ctx, performance.GetMetrics, cdp.Empty{})
	p.check(err)
	i := slices.IndexFunc(all.Metrics, func(m *performance.Metric) bool { return m.Name == "TaskDuration" })
	return time.Duration(all.Metrics[i].Value*1000) * time.Millisecond
}

func (p *tab) screenshot(name string) {
	if dir := os.Getenv("TM_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		p.check(err)
		p.check(os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644))
	}
}
