//go:build host

package hosttest

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// BenchmarkCall reports how long Claude Code takes from one request to the
// next, with one call between them, with and without the plugin.
func BenchmarkCall(b *testing.B) {
	const calls = 25
	for _, tool := range []string{"Read", "Write"} {
		b.Run(tool, func(b *testing.B) {
			gaps := map[bool][]time.Duration{}
			for b.Loop() {
				for _, installed := range []bool{false, true} {
					h := New(b, nil)
					if h.Plugin = ""; installed {
						h.Must("tm", "install", "--prefix=~/.local")
					}
					var replies []Reply
					for i := range calls {
						input := Input{"file_path": h.Abs(fmt.Sprint(i, ".txt"))}
						if tool == "Write" {
							input["content"] = "text\n"
						} else {
							h.Write(fmt.Sprint(i, ".txt"), "text\n")
						}
						replies = append(replies, Use(tool, input))
					}
					h.Model.On("make the calls", replies...)
					h.Work("make the calls")
					if installed && len(h.Steps()) < calls {
						b.Fatalf("only %d steps were recorded", len(h.Steps()))
					}
					times := h.Model.Times()
					for i := 1; i < len(times); i++ {
						gaps[installed] = append(gaps[installed], times[i].Sub(times[i-1]))
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			for installed, unit := range map[bool]string{false: "ms/call-without", true: "ms/call-with"} {
				slices.Sort(gaps[installed])
				b.ReportMetric(gaps[installed][len(gaps[installed])/2].Seconds()*1000, unit)
			}
		})
	}
}
