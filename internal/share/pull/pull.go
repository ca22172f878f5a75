// Package pull brings other people's sessions from a remote into the store. All that arrives is untrusted:
// it is fetched into a scratch repository, and only what passes the reader's checks is copied out.
package pull

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
	"timemachine/internal/share/parcel"
	"timemachine/internal/share/remote"
)

// The limits of one pull, and of one session in it. docs/sharing.md states them.
const (
	maxSessions = 100
	maxContent  = 4 << 30
	maxObjects  = 5_000_000
	maxFile     = 256 << 20
	maxEntries  = 1_000_000
	maxPath     = 4096
	maxSteps    = 100_000
	maxTimeline = 128 << 20
	// maxRecord is for one step, turn, header, manifest or folder listing.
	maxRecord = 16 << 20
)

// Status says what became of one session.
type Status string

// The outcomes. Older means that the copy here has more steps than the remote's, and stays.
const (
	New       Status = "new"
	Updated   Status = "updated"
	Unchanged Status = "unchanged"
	Older     Status = "older"
	Refused   Status = "refused"
)

// Result is one session of a pull.
type Result struct {
	// Session is its name here, and Original the id that its author knows it by.
	Session  string `json:"session"`
	Original string `json:"original"`
	Status   Status `json:"status"`
	Reason   string `json:"reason,omitempty"`
	// Author is the sender's own word.
	Author   string   `json:"author,omitempty"`
	Steps    int      `json:"steps"`
	Turns    int      `json:"turns"`
	Prompts  int      `json:"prompts"`
	Excluded []string `json:"excluded,omitempty"`
}

// Sessions pulls the remote's sessions whose ids begin with prefix. One that is refused does not stop the others.
func Sessions(ctx context.Context, st *store.Store, r *remote.Remote, prefix string) ([]Result, error) {
	tips, err := r.List(ctx)
	if err != nil {
		return nil, err
	}
	refs, err := choose(slices.Sorted(maps.Keys(tips)), prefix, r.Name)
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, ref := range refs {
		result, err := pullOne(ctx, st, r, ref, tips[ref])
		if bad, ok := errors.AsType[*refusal](err); ok {
			result.Status, result.Reason = Refused, bad.Error()
		} else if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

func choose(refs []string, prefix, from string) ([]string, error) {
	var exact, like []string
	for _, ref := range refs {
		switch id, _, ok := parcel.ParseRef(ref); {
		case !ok:
		case id == prefix || timeline.PulledName(id) == prefix:
			exact = append(exact, ref)
		case strings.HasPrefix(id, prefix) || strings.HasPrefix(timeline.PulledName(id), prefix):
			like = append(like, ref)
		}
	}
	if len(exact) > 0 {
		like = exact
	}
	switch {
	case len(like) == 0 && prefix == "":
		return nil, fail.New("%s has no sessions", from).Hint("ask their author to send one, with: %s", fail.TM("push", "REMOTE"))
	case len(like) == 0:
		return nil, fail.New("%s has no session %q", from, prefix).Hint("it was withdrawn or never pushed; without --session, all are pulled")
	case len(like) > maxSessions:
		return nil, fail.Refused("%s has %d sessions, and one pull takes at most %d", from, len(like), maxSessions).Hint("name one with --session ID")
	}
	return like, nil
}
