package testrun

import "strings"

var dotnet = runner{
	name: "dotnet", language: "dotnet", behind: "dotnet", read: readDotnet,
	roll: rollDotnet, verbose: "--logger=console;verbosity=normal", pick: pickDotnet, passesOn: "--",
	alarms: []string{"  Failed Name [1 ms]", "Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2"},
}

func readDotnet(r *report, lines []string) {
	telling := false
	for i, line := range lines {
		switch name, failed := strings.CutPrefix(line, "  Failed "); {
		case failed && strings.HasSuffix(name, "]") && strings.Contains(name, " ["):
			r.fail(dotnetName(name))
			r.seen, telling = true, true
		case hasPrefix(line, "Passed!  - ", "Failed!  - ", "Skipped! - "):
			r.summary(after(line, "Passed:"), after(line, "Failed:"), after(line, "Skipped:"))
			// Each project has a line of its own, and none sums them up.
			r.bad, r.midway, telling = r.bad || line[0] == 'F', true, false
		case strings.HasPrefix(line, "Total tests: "):
			counts := strings.Join(lines[i:min(i+4, len(lines))], " ")
			r.summary(after(counts, "Passed:"), after(counts, "Failed:"), after(counts, "Skipped:"))
			r.midway, telling = true, false
		case strings.HasPrefix(line, "Test summary: total: "):
			r.summary(after(line, "succeeded:"), after(line, "failed:"), after(line, "skipped:"))
			r.allClears++
		case hasPrefix(line, "No test matches the given testcase filter", "No test is available in "):
			r.summary(0, 0, 0)
		case hasPrefix(line, "Test Run Aborted", "The active test run was aborted"), containsAny(line, "): error CS", "): error FS"):
			r.crash()
			r.detail(line)
		case line == "Test Run Failed.":
			r.bad, telling = true, false
		case hasPrefix(line, "  Passed ", "  Skipped ", "[xUnit.net ", "   at System."):
			telling = telling && line[2] == ' '
		case telling:
			r.detail(line)
		}
	}
}

// dotnetName drops a duration such as " [< 1 ms]" or " [1 m 2 s]".
func dotnetName(text string) string {
	if i := strings.LastIndex(text, " ["); i > 0 && strings.HasSuffix(text, "]") {
		return text[:i]
	}
	return text
}

func rollDotnet(lines []string, note noter) {
	var skipped []string
	named := false
	for _, line := range lines {
		if name, ok := strings.CutPrefix(line, "  Passed "); ok {
			note(dotnetName(name), Passed)
		} else if name, ok := strings.CutPrefix(line, "  Skipped "); ok {
			skipped = append(skipped, dotnetName(name))
		}
		named = named || strings.HasPrefix(line, "Total tests: ")
	}
	for _, name := range skipped {
		if named { // the default logger names skipped tests but no passes
			note(name, Skipped)
		}
	}
}

// pickDotnet matches a part of the name, since MSTest and NUnit print only the method's.
func pickDotnet(w wanted) (options, targets []string) {
	methods := each(w.names, func(name string) string { return strings.TrimSpace(strings.Split(name, "(")[0]) })
	if strings.ContainsAny(strings.Join(methods, ""), " |&=!~") {
		return nil, nil
	}
	return []string{"--filter", strings.Join(prefixed("FullyQualifiedName~", methods), "|")}, nil
}
