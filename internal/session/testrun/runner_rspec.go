package testrun

import "strings"

var rspec = runner{
	name: "rspec", language: "ruby", commands: "rspec", read: readRSpec, once: true,
	dry: "--dry-run --init -v", names: "-e= --example=", narrows: "-t= --tag= --only-failures -n --next-failure -P= --pattern=",
	values: "-f= --format= -r= --require= -I= -o= --out= --seed= --order=",
}

func readRSpec(r *report, lines []string) {
	telling := false
	for _, line := range lines {
		_, rest, counts := number(line)
		switch _, name, named := strings.Cut(line, " # "); {
		case counts && hasPrefix(rest, " examples, ", " example, "):
			failed, pending := tally(line, "failure failures"), tally(line, "pending")
			r.summary(max(tally(line, "example examples")-failed-pending, 0), failed, pending)
			r.bad = r.bad || strings.Contains(line, " occurred outside of examples")
		case named && strings.HasPrefix(line, "rspec "):
			r.fail(name)
			r.scan(line)
		case strings.HasPrefix(line, "An error occurred while loading"):
			r.crash()
			telling = true
		case line == "Failures:":
			r.bad, telling = true, true
		case hasPrefix(line, "Finished in ", "Pending:"):
			telling = false
		case telling:
			if title, begins := numbered(line); begins {
				r.turnTo(title)
			}
			r.detail(line)
		}
	}
}
