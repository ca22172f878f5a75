//go:build browser

package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"timemachine/internal/report/reporttest"
	"timemachine/internal/testbin"
)

func longPage(t *testing.T) string {
	a := &agent{T: t, Scratch: testbin.New(t)}
	reporttest.Long(t, a.Home, a.Project, 2000)
	return a.report()
}

// TestTwoThousandSteps logs the page's timings, which -v shows.
func TestTwoThousandSteps(t *testing.T) {
	t.Parallel()
	p := open(t, longPage(t), "#step-1997")
	p.at(1997)
	p.await(`performance.getEntriesByType("paint").length`, "0", func(got, none string) bool { return got != none })
	loaded := p.busy()
	t.Logf("the first paint came after %s ms, and took %v of the page's thread", p.eval(`Math.round(performance.getEntriesByType("paint").at(-1).startTime)`), loaded)
	p.press("kkkkkjjjjj")
	p.at(1997)
	t.Logf("a key takes %v of it", (p.busy()-loaded)/10)
	p.equals(`document.querySelectorAll("a.row").length`, "2001")
	p.equals(`document.querySelector("[aria-current]").getBoundingClientRect().bottom < innerHeight`, "true")
	p.shows(".line.added", "func Value")
	p.screenshot("long")

	p.equals(`document.querySelectorAll(".files .lane").length`, "100")
	p.click(".chart .more")
	p.equals(`document.querySelectorAll(".files .lane").length > 100`, "true")

	p.goTo(1955)
	p.shows(".notice.cut", "cuts 1 diff short", "tm show s:1955 --patch")
	p.shows("#totals", "20 large steps cut short")
	p.shows(".hunks", "more removed")
	p.shows(".line.added", "func Value0")
	p.screenshot("cut")
	p.press("/", "table.txt", kb.Enter, kb.Home)
	p.shows("#matches", "20 matching")
	p.at(55)
	p.shows(".line.added", "func Value0")
}
