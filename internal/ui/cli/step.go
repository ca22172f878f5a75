package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/ui/term"
)

// maxPipedStep is far more than the longest record of one step.
const maxPipedStep = 16 << 20

// Step returns arg, or for "-" the "ID:N" of the one step on stdin, which is a
// line of "tm log", tab-separated or JSON.
func (e *Env) Step(arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	explain := func(err *fail.Error) error {
		return err.Hint("pipe in one line of the log, as in: %s | tail -1 | %s", fail.TM("log").Piped(), fail.TM("show", "-").Piped())
	}
	if isTerminal(os.Stdin) {
		return "", explain(fail.Usage(`"-" stands for the step on stdin, but stdin is a terminal`))
	}
	input, err := io.ReadAll(io.LimitReader(os.Stdin, maxPipedStep))
	if err != nil {
		return "", fmt.Errorf("read the step on stdin: %w", err)
	}
	step, bad := pipedStep(input)
	if bad != nil {
		return "", explain(bad)
	}
	return step, nil
}

func pipedStep(input []byte) (string, *fail.Error) {
	input = bytes.TrimSpace(bytes.TrimPrefix(input, []byte("\ufeff")))
	if len(input) == 0 {
		return "", fail.New("there is no step on stdin")
	}
	line, rest, _ := bytes.Cut(input, []byte("\n"))
	step, ok := "", false
	if input[0] == '{' {
		step, rest, ok = jsonStep(input)
	} else {
		step, _, _ = strings.Cut(strings.TrimSpace(string(line)), "\t")
		_, err := strconv.ParseUint(strings.TrimPrefix(step[strings.LastIndex(step, ":")+1:], "t"), 10, 0)
		ok = err == nil
	}
	switch {
	case !ok:
		return "", fail.Usage("stdin does not hold a step: %q", term.Fit(string(line), 60))
	case len(rest) > 0:
		return "", fail.Usage("stdin holds more than one step")
	}
	return step, nil
}

// jsonStep reads one record, which jq may have spread over several lines.
func jsonStep(input []byte) (step string, rest []byte, ok bool) {
	var record struct {
		Session string `json:"session"`
		N       *uint  `json:"n"`
		Turn    uint   `json:"turn"`
		// Line is of tm blame, whose records have a turn too.
		Line *int `json:"line"`
	}
	decoder := json.NewDecoder(bytes.NewReader(input))
	if err := decoder.Decode(&record); err != nil || record.Session == "" || record.N == nil && (record.Turn == 0 || record.Line != nil) {
		return "", nil, false
	}
	if record.N == nil { // a row of tm log --turns
		return fmt.Sprintf("%s:t%d", record.Session, record.Turn), input[decoder.InputOffset():], true
	}
	return fmt.Sprintf("%s:%d", record.Session, *record.N), input[decoder.InputOffset():], true
}
