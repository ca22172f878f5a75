// Package parallel shares tasks among goroutines.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// Drain runs work on all cores, for each task and for the tasks that it
// returns, until none is left, one fails or ctx ends.
func Drain[T any](ctx context.Context, tasks []T, work func(context.Context, T) ([]T, error)) error {
	return drain(ctx, runtime.GOMAXPROCS(0), tasks, work)
}

func drain[T any](ctx context.Context, n int, tasks []T, work func(context.Context, T) ([]T, error)) error {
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
	for range n - 1 {
		workers.Go(worker)
	}
	worker()
	workers.Wait()
	return context.Cause(ctx)
}

// guarded turns a panic into an error, since the caller could not
// recover from one in another goroutine.
func guarded[T any](ctx context.Context, task T, work func(context.Context, T) ([]T, error)) (more []T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work(ctx, task)
}

// Each is Drain for tasks that lead to no others.
func Each[T any](ctx context.Context, tasks []T, work func(context.Context, T) error) error {
	return EachOn(ctx, runtime.GOMAXPROCS(0), tasks, work)
}

// EachOn is Each on n goroutines, for work that mostly waits.
func EachOn[T any](ctx context.Context, n int, tasks []T, work func(context.Context, T) error) error {
	switch {
	case ctx.Err() != nil || len(tasks) == 0:
		return context.Cause(ctx)
	case len(tasks) == 1:
		return work(ctx, tasks[0])
	}
	return drain(ctx, min(n, len(tasks)), tasks, func(ctx context.Context, task T) ([]T, error) { return nil, work(ctx, task) })
}
