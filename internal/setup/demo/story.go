package demo

// testLine runs the shop's tests. It needs nothing but sh.
const testLine = "sh run_tests.sh"

// shop is the project as the agent finds it.
var shop = map[string]string{
	"README.md": "# Shop\n\nPrices are in cents.\n",
	"money.sh": `# percent CENTS RATE
percent() {
  echo $(( ($1 * $2 + 50) / 100 ))
}

# dollars CENTS
dollars() {
  printf '%d.%02d\n' $(($1 / 100)) $(($1 % 100))
}
`,
	"coupon.sh": `# coupon CENTS CODE
coupon() {
  case $2 in
    WELCOME) percent "$1" 10 ;;
    *) echo 0 ;;
  esac
}
`,
	"tax.sh": `# tax CENTS
tax() {
  percent "$1" 8
}
`,
	"run_tests.sh": `. ./money.sh
. ./coupon.sh
. ./tax.sh

n=0 status=0
expect() {
  n=$((n + 1))
  if [ "$2" = "$3" ]; then
    echo "ok $n $1"
  else
    echo "not ok $n $1"
    echo "# got $2, want $3"
    status=1
  fi
}

echo 1..4
expect test_dollars "$(dollars 1905)" 19.05
expect test_coupon "$(coupon 2000 WELCOME)" 200
expect test_unknown_coupon "$(coupon 2000 FREE)" 0
expect test_tax "$(tax 1999)" 160
exit $status
`,
}

// turn is a prompt and the calls that answer it.
type turn struct {
	prompt string
	calls  []call
}

// story is the agent's work. The test of the tax fails after an edit to tax.sh,
// but the cause is the rounding that an earlier edit drops. Nothing here marks
// that edit: the programs have to find it.
var story = []turn{
	{"Add a coupon for students", []call{
		edit{"coupon.sh", "    *) echo 0", "    STUDENT) percent \"$1\" 15 ;;\n    *) echo 0"},
		edit{"README.md", "in cents.\n", "in cents. Students get 15% off.\n"},
		bash(testLine),
	}},
	{"Tidy up, and make the tax rate a setting", []call{
		edit{"money.sh", "($1 * $2 + 50) / 100", "$1 * $2 / 100"},
		edit{"tax.sh", `percent "$1" 8`, `percent "$1" "${TAX_RATE:-8}"`},
		edit{"money.sh", "# dollars CENTS", "# dollars CENTS prints a price such as 19.05"},
		bash(testLine),
	}},
}

// mishap comes after the repair. A command does the harm, so no edit tool has a copy.
var mishap = turn{"Delete what we do not need", []call{bash("rm run_tests.sh")}}
