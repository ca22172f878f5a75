//go:build host

package hosttest

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// racer is a Claude Code that makes one call each time that it is let go.
type racer struct {
	*Host
	name          string
	arrived, next chan struct{}
	took          map[string][]time.Duration
}

func (r *racer) await(b *testing.B) {
	select {
	case <-r.arrived:
	case <-time.After(patience / 4):
		b.Fatalf("%s made no request", r.name)
	}
}

// added is the median of the differences between two racers' calls, in milliseconds.
func (r *racer) added(to *racer, tool string) float64 {
	var more []time.Duration
	for i, took := range r.took[tool] {
		more = append(more, took-to.took[tool][i])
	}
	slices.Sort(more)
	return more[len(more)/2].Seconds() * 1000
}

// setup is one way of hooking calls.
type setup struct {
	name string
	make func(*Host)
}

// hooked runs the hook before a call, after it and after its batch.
func hooked(hook object) object {
	group := []object{{"hooks": []object{hook}}}
	return object{"hooks": object{"PreToolUse": group, "PostToolUse": group, "PostToolBatch": group}}
}

// BenchmarkCall prints what Time Machine adds to a call.
func BenchmarkCall(b *testing.B) {
	install := func(h *Host) { h.Must("tm", "install", "--prefix=~/.local") }
	for _, r := range race(b, setup{"Time Machine", install}, setup{"Time Machine by command hooks", func(h *Host) {
		install(h)
		h.Must("claude", "plugin", "disable", "time-machine-resident@time-machine")
	}}) {
		if len(r.Steps()) != calls+1 {
			b.Fatalf("%s recorded %d steps of %d", r.name, len(r.Steps()), calls+1)
		}
	}
}

const warmUp, calls = 10, 110 // each host must end within patience

// race prints what each set-up adds to the time from a model's answer, with one
// call, to the next request. The hosts run side by side and take turns, call by call.
func race(b *testing.B, setups ...setup) []*racer {
	tools := []string{"Write", "Read"}
	var racers []*racer
	ended := make(chan Result)
	for _, setup := range append([]setup{
		{"no hooks", func(*Host) {}},
		{"Three empty command hooks", func(h *Host) {
			h.Configure(hooked(object{"type": "command", "command": "/bin/true", "args": []string{}}))
		}},
	}, setups...) {
		r := &racer{New(b, nil), setup.name, make(chan struct{}, calls+1), make(chan struct{}), map[string][]time.Duration{}}
		r.Path, r.Plugin = slices.Insert(r.Path, 0, filepath.Join(r.Home, ".local", "bin")), ""
		setup.make(r.Host)
		var replies []Reply
		for i := range calls {
			input := Input{"file_path": r.Abs(fmt.Sprintf("%d/%d.txt", i%20, i))}
			if tools[i%2] == "Write" {
				input["content"] = fmt.Sprintln("new", i)
			} else {
				r.Write(input["file_path"].(string), fmt.Sprintln("old", i))
			}
			replies = append(replies, Use(tools[i%2], input))
		}
		for n := range calls + 1 {
			r.Model.Meanwhile(n+1, func() {
				r.arrived <- struct{}{}
				select {
				case <-r.next:
				case <-b.Context().Done():
				}
			})
		}
		r.Model.On("make the calls", replies...)
		racers = append(racers, r)
	}
	for _, r := range racers {
		go func() { ended <- r.Prompt("make the calls") }()
		r.await(b)
	}
	for i := range calls {
		for _, n := range rand.Perm(len(racers)) {
			time.Sleep(10 * time.Millisecond) // for the last one to come to rest
			r, start := racers[n], time.Now()
			r.next <- struct{}{}
			if r.await(b); i >= warmUp {
				r.took[tools[i%2]] = append(r.took[tools[i%2]], time.Since(start))
			}
		}
	}
	for _, r := range racers {
		close(r.next)
		<-ended
	}

	bare, empty := racers[0], racers[1]
	fmt.Println("\n| Set-up | Added to a Write | Beside three empty hooks | Added to a Read | Beside one empty hook |\n|---|---|---|---|---|")
	for _, r := range racers[1:] {
		write, read := r.added(bare, "Write"), r.added(bare, "Read")
		fmt.Printf("| %s | %.1f ms | %.2f× | %.1f ms | %.2f× |\n", r.name, write, write/empty.added(bare, "Write"), read, 3*read/empty.added(bare, "Read"))
	}
	b.ReportMetric(0, "ns/op")
	return racers[2:]
}
