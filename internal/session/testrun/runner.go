package testrun

// A runner is one test program. To add one, describe it in a file of its own, or beside the runner that it wraps, and list it in runners.
type runner struct {
	name string
	// language groups the runners that can run the same tests.
	language string
	// commands are the ways to start it, separated by commas. Each is a program and the words that must follow.
	commands string
	// behind lists the build tools that start it as one of their goals.
	behind string

	// The options that matter, separated by spaces. One that takes a value ends in "=".
	dry     string // no test is run
	names   string // selects tests by a pattern on their names
	narrows string // leaves tests out in any other way
	modes   string // adds tests, or changes how they are built
	chdir   string // runs in another folder
	midway  string // a failure is told where it happens, and not again at the end
	values  string // the rest of those that take a value

	// operands says what the words that are no options select.
	operands operands
	// alarms are samples of the lines that come with a failure of any kind, the last
	// printed last. A runner needs none if its one summary line tells of them all.
	alarms []string
	// asides are like alarms, for a failure that no test is blamed for and that the counts leave out.
	asides []string
	// once says that a run prints one summary, so that an earlier one is text that a test printed.
	once bool
	// embeds names the runners whose output appears within this one's, or looks like it.
	embeds string
	// read fills in the report. It sets seen only for text that no other runner prints.
	read func(r *report, lines []string)

	// roll notes the tests that passed or were skipped. They are printed with the options in verbose, and without those in quiet.
	roll           func(lines []string, note noter)
	verbose, quiet string
	// pick returns the options and the targets that select some tests, or neither if it cannot.
	pick func(w wanted) (options, targets []string)
	// Added options go last, unless they must stand before the targets, after "--", or before the word that passes the rest on.
	optionsFirst, afterDashes bool
	passesOn                  string
}

type operands int

const (
	paths     operands = iota // files, and folders with all below them
	packages                  // single folders, unless they end in /...
	fragments                 // paths, or parts of them
	testNames
)

// runners lists each runner ahead of the one it embeds.
func runners() []*runner {
	return []*runner{
		&gotestsum, &goTest, &nextest, &cargo, &pytest, &unittest, &vitest, &jest, &playwright, &tap, &nodeTest, &mocha, &bun,
		&rspec, &minitest, &phpunit, &ctest, &prove, &bats, &maven, &gradle, &dotnet,
	}
}
