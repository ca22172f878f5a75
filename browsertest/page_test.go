//go:build browser

package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"timemachine/internal/testkit/testkit"
)

const allRows = "0 1 2 3 4 7 5 6 8 9 10 11 12 13 14 15"

func TestPage(t *testing.T) {
	t.Parallel()
	file := recordStory(t)
	for name, test := range map[string]func(*tab){
		"content": testContent, "keys": testKeys, "filter": testFilter, "links": testLinks,
		"themes": testThemes, "phone": testPhone, "policy": testPolicy,
	} {
		t.Run(name, func(t *testing.T) { test(open(t, file, "")) })
	}
}

func testContent(p *tab) {
	p.at(11)
	p.screenshot("light")
	p.rows(allRows)
	p.shows("#totals", "15 steps", "3 turns", "2 branches", "last test run passed")
	p.shows("#timeline", "Turn 2Tidy up the pricing code", "branch keep-rounding from step 7")
	p.equals(`[...document.querySelectorAll(".row.nested")].map((e) => e.hash)`, "#step-5,#step-6")
	p.shows("#detail", "TestTaxRounds", "got 47, want 48", "a ranking, not proof", "tm why 7c41e9b2:11 --prove")
	p.shows(".suspect", "tax.go:7", "step 8", "cents * rate / 100")
	p.shows("#chart", "1 run failed", "cart.go", "NOTES.txt")
	p.goTo(8)
	p.shows(".line.removed", "7−\treturn (cents*rate + 50) / 100")
	p.shows("#detail", "first suspect of the failure in step 11", "old_string")
	p.screenshot("edit")
	p.goTo(10)
	p.shows("#detail", "renameddiscount.go → codes.go", "deletedNOTES.txt")
	p.goTo(14)
	p.shows("#detail", "catalogue.db (too large)")
	p.shows("[aria-current]", "1 path not covered")
}

func testKeys(p *tab) {
	for _, move := range []struct {
		key  string
		step int
	}{
		{kb.ArrowDown, 12}, {kb.ArrowUp, 11}, {kb.ArrowLeft, 10}, {kb.ArrowRight, 11}, {kb.End, 15}, {kb.ArrowDown, 15},
		{"f", 11}, {kb.Home, 0}, {kb.ArrowUp, 0}, {"jjjj", 4}, {"j", 7}, {"j", 5}, {"k", 7},
	} {
		p.press(move.key)
		p.at(move.step)
	}
	p.equals("location.hash", "#step-7")
	p.do(chromedp.KeyEvent(kb.ArrowDown, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.at(7)

	// Tab reaches the chosen row, the focus follows it, and the next stop is the step itself.
	p.press("/", kb.Tab, kb.Tab, kb.Tab, kb.ArrowDown)
	p.equals("document.activeElement.hash", "#step-5")
	p.press(kb.Tab)
	p.equals("document.activeElement.id", "detail")
}

func testFilter(p *tab) {
	p.press("/", "EDIT cart.go")
	p.rows("9 13")
	p.shows("#matches", "2 matching")
	p.at(9)
	p.press(kb.ArrowLeft, kb.ArrowDown)
	p.at(13)
	p.press(kb.Escape)
	p.rows(allRows)
	p.press("(.*")
	p.rows("")
	p.equals(`document.querySelector("#timeline .nothing").checkVisibility()`, "true")
	p.press(kb.Escape)
	p.click("#only-failed")
	p.rows("11")
	p.click("#only-failed")
	p.click(`button.name[title^="tax.go"]`)
	p.rows("8 12")
	p.press(kb.Escape, "/", "file: tax.go ")
	p.rows("8 12")
	p.press(kb.Escape, "try again")
	p.rows("13 14 15")

	// A link to a step that the filter hides clears the filter.
	p.goTo(3)
	p.rows(allRows)
}

func testLinks(p *tab) {
	p.click(`.suspect a[href="#step-8"]`)
	p.at(8)
	p.click(`.row[href="#step-2"]`)
	p.at(2)
	p.press(kb.ArrowDown)
	p.at(3)
	p.eval("history.back()")
	p.at(8)
	p.eval("history.back()")
	p.at(11)
	p.click(".files .change-D")
	p.at(10)
	p.eval(`location.hash = "step-99"`)
	p.shows("#detail", "no step 99")

	open(p.T, strings.TrimPrefix(p.url, "file://"), "#step-6").at(6)
}

func testThemes(p *tab) {
	const paper, light, dark = "getComputedStyle(document.body).backgroundColor", "rgb(255, 255, 255)", "rgb(20, 23, 28)"
	p.equals(paper, light)
	p.systemTheme("dark")
	p.equals(paper, dark)
	p.screenshot("dark")
	p.click("#theme")
	p.equals(paper, light)
	p.do(chromedp.Reload())
	p.equals(paper, light)
	p.click("#theme")
	p.equals(paper, dark)
	p.systemTheme("light")
	p.equals(paper, light)
}

func testPhone(p *tab) {
	p.do(chromedp.EmulateViewport(375, 740))
	p.equals(`document.querySelector(".track svg").getBoundingClientRect().right <= 375`, "true")
	p.equals("document.documentElement.scrollWidth <= innerWidth", "true")
	p.screenshot("phone")
	p.click(`.row[href="#step-8"]`)
	p.at(8)
	p.screenshot("phone-step")
	p.equals(`document.querySelector(".line.added").getBoundingClientRect().bottom < innerHeight`, "true")
	p.click(".pager button:last-child")
	p.at(9)

	// A link from elsewhere leads to the step itself, not to the top of the page.
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(p.url+"#step-11"))
	p.at(11)
	p.equals(`Math.round(document.querySelector("#detail").getBoundingClientRect().top)`, "0")
}

// testPolicy also shows that a tab notices what the other tests require not to happen.
func testPolicy(p *tab) {
	p.eval(`document.body.append(Object.assign(new Image(), {src: "missing.png"}))`)
	var faults string
	p.await("1", "", func(_, _ string) bool {
		faults += strings.Join(p.takeFaults(), "\n")
		return strings.Contains(faults, "Content Security Policy") && strings.Contains(faults, "request: ")
	})
}

func TestEmptySession(t *testing.T) {
	t.Parallel()
	a := &agent{T: t, Scratch: testkit.New(t)}
	testkit.NewSession(t, a.Home, a.Project, map[string]string{"a.txt": "a\n"})
	p := open(t, a.report(), "")
	p.press(kb.ArrowDown, "f", kb.End)
	p.at(0)
	p.shows("body", "0 steps", "No test run is recorded", "No file was changed", "only its baseline")
	p.screenshot("empty")
}
