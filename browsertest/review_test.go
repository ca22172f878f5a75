//go:build browser

package browsertest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// recordReview records a fix, a change to 251 files, and a restore of the fixed file alone.
func recordReview(t *testing.T) *agent {
	a := newAgent(t, map[string]string{"count.go": "package count\n\nconst start = 1\n", "zone.go": "package count\n"})
	test := func(report string) {
		a.call("Bash", object{"command": "go test ./..."}, func() (any, error) { return object{"stdout": report}, nil })
	}
	a.prompt("Count from zero")
	test("--- FAIL: TestStart (0.00s)\nFAIL\nFAIL\tcount\t0.002s\n") // 1
	a.edit("count.go", "start = 1", "start = 0")                     // 2
	test("ok  \tcount\t0.002s\n")                                    // 3
	a.prompt("Generate the tables")
	a.bash(`mkdir gen; for i in $(seq 100 349); do echo row >gen/$i.txt; done; echo '// generated' >>zone.go`) // 4
	a.prompt("Name the zone")
	a.edit("zone.go", "generated", "draft") // 5
	a.edit("zone.go", "draft", "final")     // 6
	a.event("Stop")
	a.run(nil, "tm", "restore", "1", "--yes", "--", "count.go") // 7
	return a
}

func TestReview(t *testing.T) {
	t.Parallel()
	a := recordReview(t)
	file := a.report()
	for name, test := range map[string]func(*tab){
		"net": testNet, "undone": testUndone, "address": testAddress, "files": testFileFilter, "touch": testTouch,
	} {
		t.Run(name, func(t *testing.T) { test(open(t, file, "")) })
	}

	// The prompts are in the store, since recordModelOutput is on.
	page, err := os.ReadFile(file)
	if a.check(err); strings.Contains(string(page), "Count from zero") {
		t.Error("the page holds a prompt that was not asked for")
	}
	open(t, file, "").shows("#totals", "prompts left out")
	p := open(t, a.report("--prompts"), "#turn-1")
	p.shows("#detail", "Count from zero")
	p.equals(`document.querySelector("#totals").textContent.includes("left out")`, "false")
}

func testNet(p *tab) {
	p.click(`#totals a[href="#session"]`)
	p.shows("#detail", "The whole session", "251 files", "1 step of this session was undone")
	p.equals(`document.querySelector("#detail").textContent.includes("count.go")`, "false")
	p.click(`#timeline h2:has([href="#turn-3"])`)
	p.shows("#detail h2", "Turn 3")
	p.equals(`[...document.querySelectorAll(".line:is(.added, .removed) .code")].map((e) => e.textContent)`, "// generated,// final")
	p.screenshot("turn")
	p.do(chromedp.Reload())
	p.shows("#timeline h2.chosen", "Turn 3")
	p.eval("history.back()")
	p.shows("#detail", "The whole session")
}

func testUndone(p *tab) {
	p.shows("#totals", "last test run passed, but the fix in step 2 was undone; files changed since")
	p.shows("#detail", "The fix was undone later")
	p.equals(`[...document.querySelectorAll(".row.undone")].map((e) => e.hash)`, "#step-2")
	p.shows(".row.undone", "undone")
	p.shows(".files .lane:has(.shape.undone)", "count.go")
	p.shows(`.row[href="#step-7"]`, "only count.go")
	p.goTo(7)
	p.shows(".went-back", "Went back to step 1, only count.go")
	p.screenshot("restore")
	p.click(".went-back a")
	p.at(1)
	p.goTo(2)
	p.shows("#detail .notice", "undone later")
}

func testAddress(p *tab) {
	p.press("/", "file:count.go")
	p.click(`.row[href="#step-7"]`)
	p.at(7)
	p.do(chromedp.Reload())
	p.at(7)
	p.rows("2 7")
	p.eval("history.back()")
	p.at(2)
	p.rows("2 7")
	p.equals(`document.querySelector("#filter").value`, "file:count.go")
	p.click(`button.name[title^="count.go"]`)
	p.rows("0 1 2 3 4 5 6 7")
	p.click(`button.name[title^="zone.go"]`)
	p.rows("4 5 6")
	p.eval("history.back()")
	p.rows("0 1 2 3 4 5 6 7")
}

func testFileFilter(p *tab) {
	p.equals(`document.querySelector("#filter").placeholder.includes("file:")`, "true")
	p.press("/", "file:zone")
	p.rows("4 5 6")
	p.at(4)
	p.shows("#detail details[open]", "zone.go", "// generated")
	p.press(kb.Escape, "6")
	p.at(6)
	p.press(kb.Escape)

	p.eval(`document.querySelector("#overview summary").focus()`)
	p.press(kb.Tab)
	p.equals("document.activeElement.textContent", "zone.go")
	p.press(kb.ArrowDown, kb.Enter)
	p.rows("2 7")
	p.equals("document.activeElement.textContent", "count.go")
}

func testTouch(p *tab) {
	p.do(chromedp.EmulateViewport(375, 740))
	p.equals(`document.querySelector("button.name").offsetHeight`, "44")
	p.screenshot("phone-review")
	p.click(`.row[href="#step-1"]`)
	p.click(".pager button:last-child")
	const place = `document.querySelector(".pager").getBoundingClientRect().y`
	first := p.eval(place)
	for n := 3; n <= 7; n++ {
		p.eval(`document.querySelector(".pager button:last-child").click()`)
		p.at(n)
		p.equals(place, first)
	}
	p.screenshot("phone-restore")
}

func TestWidestTurnIsNamed(t *testing.T) {
	t.Parallel()
	a := newAgent(t, map[string]string{"a.txt": "a\n"})
	for turn, calls := range []int{1, 4, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1} {
		a.prompt(fmt.Sprint("Read ", turn))
		for range calls {
			a.read("a.txt")
		}
	}
	p := open(t, a.report(), "")
	p.do(chromedp.EmulateViewport(320, 740))
	p.equals(`document.querySelector(".track svg").getBoundingClientRect().right <= 320`, "true")
	p.equals(`[...document.querySelectorAll("svg:has(.band) text")].some((e) => /^(turn )?2$/.test(e.textContent))`, "true")
}
