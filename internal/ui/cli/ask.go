package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

// Ask puts a question whose answer is no unless the person says yes. Away from a terminal it asks nothing.
func (e *Env) Ask(question string) (yes, answered bool) {
	if !e.Terminal || e.JSON || e.Slash || !isTerminal(os.Stdin) {
		return false, false
	}
	fmt.Fprintf(os.Stdout, "%s [y/N] ", question)
	line, err := bufio.NewReader(os.Stdin).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes", err == nil
}
