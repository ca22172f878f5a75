//go:build browser

package browsertest

import (
	"strings"
	"testing"
)

// recordStory records an afternoon in which step 8 breaks a test. The comments give the steps' numbers.
func recordStory(t *testing.T) string {
	const runTests = "go test -vet=off -v ./..."
	a := newAgent(t, map[string]string{
		"go.mod":    "module shop\n\ngo 1.22\n",
		"README.md": "# Shop\n\nPrices a cart.\n",
		"NOTES.txt": "Ask about rounding.\n",
		"cart.go":   "package shop\n\n// Total is the price of a cart in cents, with tax.\nfunc Total(prices []int) int {\n\tsum := 0\n\tfor _, price := range prices {\n\t\tsum += price\n\t}\n\treturn sum + Tax(sum)\n}\n",
		"tax.go":    "package shop\n\nconst rate = 19\n\n// Tax is rounded to the nearest cent.\nfunc Tax(cents int) int {\n\treturn (cents*rate + 50) / 100\n}\n",
		"cart_test.go": `package shop

import "testing"

func want(t *testing.T, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestEmptyCart(t *testing.T) { want(t, Total(nil), 0) }
func TestTotal(t *testing.T)     { want(t, Total([]int{400, 600}), 1190) }
func TestTaxRounds(t *testing.T) { want(t, Tax(250), 48) }
`,
	})
	a.prompt("Add discount codes")
	a.read("cart.go")                                                                                                                     // 1
	a.write("discount.go", "package shop\n\n// Discount takes off a code's share.\nfunc Discount(cents int) int { return cents / 10 }\n") // 2
	a.edit("README.md", "a cart.", "a cart, with discount codes.")                                                                        // 3
	a.bash(runTests)                                                                                                                      // 4

	a.prompt("Tidy up the pricing code")
	a.call("Agent", object{"description": "Find every use of Tax"}, func() (any, error) { // 7
		a.subagent = "a91f"
		a.bash("grep -n Tax *.go") // 5
		a.read("tax.go")           // 6
		a.subagent = ""
		return object{"agentId": "a91f", "status": "completed"}, nil
	})
	a.edit("tax.go", "(cents*rate + 50) / 100", "cents * rate / 100") // 8
	a.edit("cart.go", "price of a cart", "price of all items")        // 9
	a.bash("mv discount.go codes.go && rm NOTES.txt")                 // 10
	a.bash(runTests)                                                  // 11
	a.event("Stop")
	a.run(nil, "tm", "branch", "7", "keep-rounding", "--yes") // 12

	a.prompt("Try again, and keep the rounding")
	a.edit("cart.go", "price of a cart", "price of all items")                // 13
	a.call("Bash", object{"command": "make catalogue"}, func() (any, error) { // 14
		a.put("catalogue.db", strings.Repeat("x", 2<<20))
		return nil, nil
	})
	a.bash(runTests) // 15
	a.event("SessionEnd")
	return a.report("--prompts")
}
