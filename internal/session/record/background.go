package record

import (
	"errors"
	"slices"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// askAfterTasks finds the background work that has ended without an event.
func askAfterTasks(state *timeline.State, e *event.Event, todo *work) {
	if e.Ended == nil || e.Kind == event.CallEnd {
		return
	}
	state.Background = slices.DeleteFunc(state.Background, func(id string) bool {
		task := e.Ended(id)
		if task != nil {
			todo.tasks = append(todo.tasks, task)
		}
		return task != nil
	})
}

// amend gives each background command that has ended its exit status and verdict.
func (r *Recorder) amend(e *event.Event, todo *work) (err error) {
	for _, task := range append(todo.tasks, e.Task) {
		if task != nil && (task.CallID != "" || task.ID != "") {
			err = errors.Join(err, r.amendStep(task))
		}
	}
	return err
}

func (r *Recorder) amendStep(task *event.Task) error {
	var step *timeline.Step
	err := r.Session.Backward(func(s *timeline.Step) bool {
		if task.CallID != "" && s.CallID == task.CallID || task.CallID == "" && s.Task == task.ID {
			step = s
		}
		return step == nil
	})
	if err != nil || step == nil || step.Action != timeline.Shell || step.Status != timeline.Background || step.Exit != nil {
		return err
	}
	ended := event.Outcome{Text: task.Output, OutputFile: task.OutputFile, Exit: task.Exit}
	if task.Exit == nil {
		ended.Status = timeline.Interrupted
	}
	return r.Session.Amend(timeline.Amendment{N: step.N, Exit: task.Exit, Test: r.readTest(step, step.Command, ended)})
}
