//go:build bench

package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"timemachine/bench/try"
)

// outcome is what one process printed and cost.
type outcome struct {
	out    string
	took   time.Duration
	cpu    time.Duration // with that of the processes that it waited for
	memory int64
}

func execute(cmd *exec.Cmd) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		try.Do(fmt.Errorf("%q: %w\n%s", cmd.Args, err, &stderr))
	}
	took, memory := time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		memory <<= 10
	}
	return outcome{stdout.String(), took, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), memory}
}

// interleave takes turns between the sides, so that a busy moment hits them
// alike, and returns each one's median in milliseconds.
func interleave(rounds int, sides ...func() time.Duration) []float64 {
	samples := make([][]time.Duration, len(sides))
	for range rounds {
		for i, side := range sides {
			samples[i] = append(samples[i], side())
		}
	}
	medians := make([]float64, len(sides))
	for i, times := range samples {
		slices.Sort(times)
		medians[i] = (times[(rounds-1)/2] + times[rounds/2]).Seconds() * 1000 / 2
	}
	return medians
}

func ms(t float64) string {
	if t < 100 {
		return fmt.Sprintf("%.1f ms", t)
	}
	return fmt.Sprintf("%.0f ms", t)
}

func mb(size int64) string { return fmt.Sprintf("%.0f MB", float64(size)/1e6) }

func row(measure, ours, beside, result string) {
	fmt.Printf("| %s | %s | %s | %s |\n", measure, ours, beside, result)
}

// faster prints a row whose times are ours and the recipe's.
func faster(measure string, times []float64) {
	row(measure, ms(times[0]), "recipe: "+ms(times[1]), fmt.Sprintf("%.1f× as fast", times[1]/times[0]))
}

// level prints a row in which the first time should stay close to the second.
func level(measure, beside string, times []float64) {
	row(measure, ms(times[0]), beside+": "+ms(times[1]), fmt.Sprintf("%.2f× the time", times[0]/times[1]))
}
