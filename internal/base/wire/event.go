package wire

import "strconv"

// AskRecord begins an Event, and changes whenever that does. The answer is Recorded
// and the hook's output. Any other means that nothing of the event was recorded.
const (
	AskRecord = "record"
	Recorded  = "recorded"
)

// Event is all that a hook's own process would have been given.
type Event struct {
	// Version and Program are the sender's, and Access its EventStamp.
	Version, Program, Access string
	// ID is the same at each attempt to record the event.
	ID           string
	Dir, Payload string
	Args, Env    []string
}

// Fields is the event as a message.
func (e Event) Fields() []string {
	fields := []string{AskRecord, e.Version, e.Program, e.Access, e.ID, e.Dir, e.Payload, strconv.Itoa(len(e.Args))}
	return append(append(fields, e.Args...), e.Env...)
}

// ParseEvent is the opposite of Fields.
func ParseEvent(fields []string) (Event, error) {
	const fixed = 8
	if len(fields) < fixed {
		return Event{}, ErrGarbled
	}
	lists := fields[fixed:]
	args, err := strconv.Atoi(fields[fixed-1])
	if err != nil || args < 0 || args > len(lists) {
		return Event{}, ErrGarbled
	}
	return Event{
		Version: fields[1], Program: fields[2], Access: fields[3], ID: fields[4],
		Dir: fields[5], Payload: fields[6], Args: lists[:args], Env: lists[args:],
	}, nil
}
