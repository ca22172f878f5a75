package scan

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// drain runs work on all cores, for each task and for the tasks that it
// returns, until none is left, one fails or ctx ends.
func drain[T any](ctx context.Context, tasks []T, work func(context.Context, T) ([]T, error)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		mu      sync.Mutex
		wake    = sync.NewCond(&mu)
		busy    int
		workers sync.WaitGroup
	)
	// A stack keeps few tasks waiting; reversed, it hands them out in order.
	tasks = slices.Clone(tasks)
	slices.Reverse(tasks)
	worker := func() {
		mu.Lock()
		defer mu.Unlock()
		defer wake.Broadcast()
		for ctx.Err() == nil && len(tasks)+busy > 0 {
			if len(tasks) == 0 {
				wake.Wait()
				continue
			}
			task := tasks[len(tasks)-1]
			tasks = tasks[:len(tasks)-1]
			busy++
			mu.Unlock()
			more, err := guarded(ctx, task, work)
			if err != nil {
				cancel(err)
			}
			mu.Lock()
			busy--
			slices.Reverse(more)
			if tasks = append(tasks, more...); len(more) > 1 {
				wake.Broadcast()
			}
		}
	}
	for range runtime.GOMAXPROCS(0) - 1 {
		workers.Go(worker)
	}
	worker()
	workers.Wait()
	return context.Cause(ctx)
}

// guarded turns a panic into an error, since the caller of a scan could not
// recover from one in another goroutine.
func guarded[T any](ctx context.Context, task T, work func(context.Context, T) ([]T, error)) (more []T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in a scan: %v", cause)
		}
	}()
	return work(ctx, task)
}

// each is drain for tasks that lead to no others.
func each[T any](ctx context.Context, tasks []T, work func(context.Context, T) error) error {
	switch {
	case ctx.Err() != nil || len(tasks) == 0:
		return context.Cause(ctx)
	case len(tasks) == 1:
		return work(ctx, tasks[0])
	}
	return drain(ctx, tasks, func(ctx context.Context, task T) ([]T, error) { return nil, work(ctx, task) })
}
