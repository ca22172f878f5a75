//go:build browser

package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"timemachine/internal/testkit/testkit"
)

const chosenRowIsInSight = `((row) => row.contains(document.elementFromPoint(100, row.getBoundingClientRect().y + 12)))(document.querySelector("[aria-current]"))`

func longPage(t *testing.T) string {
	a := &agent{T: t, Scratch: testkit.New(t)}
	testkit.LongSession(t, a.Home, a.Project, 2000)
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
	p.equals(chosenRowIsInSight, "true")
	p.shows(".line.added", "func Value")
	p.screenshot("long")

	// The map has the hundred files that changed most, and the chosen step's.
	p.shows(".files .touched", "pkg08/file169.go")
	p.equals(`document.querySelectorAll(".files .lane").length`, "101")
	p.click(".chart .more")
	p.equals(`document.querySelectorAll(".files .lane").length > 150`, "true")

	p.goTo(955)
	p.equals(chosenRowIsInSight, "true")
	p.shows(".notice.cut", "cuts 1 diff short", "tm show s:955 --patch")
	p.shows("#totals", "20 large steps cut short")
	p.shows(".hunks", "more removed")
	p.shows(".line.added", "func Value0")
	p.screenshot("cut")
	p.press("/", "table.txt", kb.Enter, kb.Home)
	p.shows("#matches", "20 matching")
	p.at(55)
	p.press(kb.Escape)
	p.equals(chosenRowIsInSight, "true")
	p.shows(".line.added", "func Value0")
}
