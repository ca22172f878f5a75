package opencode

import (
	"crypto/rand"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// conversation is what OpenCode exports and imports.
type conversation struct {
	Info     object    `json:"info"`
	Messages []message `json:"messages"`
}

type message struct {
	Info  object   `json:"info"`
	Parts []object `json:"parts"`
}

// orderedLen is the length of an id's kind and time, by which OpenCode sorts. The rest is random.
const orderedLen = len("msg_") + 12

func idOf(o object) string { return get[string](o, "id") }

func is(o object, field, value string) bool { return get[string](o, field) == value }

// timeOf returns one of the moments of a message or a call, in milliseconds, or 0.
func timeOf(o object, moment string) int64 { return get[int64](get[object](o, "time"), moment) }

func (c *conversation) understood(session string) bool {
	return idOf(c.Info) == session && c.Messages != nil && !slices.ContainsFunc(c.Messages, func(m message) bool {
		return len(idOf(m.Info)) <= orderedLen || timeOf(m.Info, "created") == 0 ||
			!is(m.Info, "role", "user") && !is(m.Info, "role", "assistant") ||
			slices.ContainsFunc(m.Parts, func(p object) bool { return len(idOf(p)) <= orderedLen || is(p, "type", "") })
	})
}

// callKey has the message too, since some models use an id again.
type callKey struct{ message, call string }

type stepsByCall map[callKey]*timeline.Step

func byCall(steps []*timeline.Step) stepsByCall {
	found := stepsByCall{}
	for _, step := range steps {
		found[callKey{step.MessageID, step.CallID}] = step
	}
	return found
}

// of returns the step of a part, or nil. A command's subtask is known by the id of its part, and a step may lack its message.
func (s stepsByCall) of(part object) *timeline.Step {
	message, call := get[string](part, "messageID"), get[string](part, "callID")
	for _, key := range []callKey{{message, call}, {message, idOf(part)}, {"", call}, {"", idOf(part)}} {
		if step := s[key]; step != nil && is(part, "type", "tool") {
			return step
		}
	}
	return nil
}

// shorten drops all that came after the cut.
func (c *conversation) shorten(cut adapter.Cut) error {
	kept, later := byCall(cut.Kept), byCall(cut.Later)
	end, found := 0, cut.Call() == nil
	for i, m := range c.Messages {
		for _, part := range m.Parts {
			if step := kept.of(part); step != nil {
				end, found = i+1, found || step == cut.Call() && hasEnded(part)
			}
		}
	}
	if !found {
		return adapter.ErrCallMissing
	}
	until := int64(math.MaxInt64)
	if cut.Exact {
		until = cut.Call().Time.UnixMilli()
	}
	leftOut := func(part object) bool {
		return is(part, "type", "tool") && kept.of(part) == nil &&
			(later.of(part) != nil || !hasEnded(part) || timeOf(get[object](part, "state"), "end") > until)
	}
	for limit := c.before(cut.Until); !cut.Exact && end < limit && !slices.ContainsFunc(c.Messages[end].Parts, leftOut); {
		end++
	}
	if end == 0 {
		return adapter.ErrNothingSaid
	}
	if end < len(c.Messages) {
		c.unprune(timeOf(c.Messages[end].Info, "created"))
	}
	c.Messages = c.Messages[:end]
	c.Messages[end-1].Parts = slices.DeleteFunc(c.Messages[end-1].Parts, leftOut)
	return nil
}

func hasEnded(call object) bool {
	state := get[object](call, "state")
	return is(state, "status", "completed") || is(state, "status", "error")
}

// before counts the messages before a turn, whose prompt is the last to be made before its hook ran.
func (c *conversation) before(turn *timeline.Turn) int {
	if turn == nil {
		return len(c.Messages)
	}
	n := 0
	for n < len(c.Messages) && timeOf(c.Messages[n].Info, "created") <= turn.Time.UnixMilli() {
		n++
	}
	if n > 0 && is(c.Messages[n-1].Info, "role", "user") {
		n--
	}
	return n
}

// unprune gives back the old results that OpenCode has hidden from the model since then.
func (c *conversation) unprune(since int64) {
	for _, m := range c.Messages {
		for _, part := range m.Parts {
			if state := get[object](part, "state"); timeOf(state, "compacted") >= since {
				times := get[object](state, "time")
				delete(times, "compacted")
				state.set("time", times)
				part.set("state", state)
			}
		}
	}
}

func (c *conversation) title(cut adapter.Cut) string {
	if call := cut.Call(); call != nil {
		return fmt.Sprintf("%s (fork after step %d)", get[string](c.Info, "title"), call.N)
	}
	return get[string](c.Info, "title") + " (fork)"
}

// copy returns the conversation as a new session. It shares no id with the original, or the import would skip that row.
func (c *conversation) copy(cut adapter.Cut) (session string, data []byte) {
	now, salt := time.Now().UnixMilli(), rand.Text()[:7]
	session = fmt.Sprintf("ses_%012x%s", ^(now<<12)&(1<<48-1), rand.Text()[:14]) // the newest sorts first
	renames := []string{cut.Session, session}
	next := func(id string) string { return fmt.Sprintf("%s%s%07d", id[:orderedLen], salt, len(renames)) }
	cut.Paths.Also(get[string](c.Info, "directory"))
	var prompt object
	for i := range c.Messages {
		m := &c.Messages[i]
		renames = append(renames, idOf(m.Info), next(idOf(m.Info)))
		if is(m.Info, "role", "user") {
			prompt = m.Info
		} else if timeOf(m.Info, "completed") == 0 { // or OpenCode would wait for it
			m.Info.set("time", map[string]int64{"created": timeOf(m.Info, "created"), "completed": now})
		}
		// OpenCode's own undo must not act on snapshots of the original's files.
		m.Parts = slices.DeleteFunc(m.Parts, func(part object) bool { return is(part, "type", "patch") || is(part, "type", "snapshot") })
		for _, part := range m.Parts {
			delete(part, "snapshot")
			// Nor may the model continue a subagent of the original's, in the original's folder.
			if child := get[string](get[object](get[object](part, "state"), "metadata"), "sessionId"); is(part, "tool", "task") && len(child) > orderedLen {
				renames = append(renames, child, next(child))
			}
			if !is(part, "type", "reasoning") { // which is signed
				move(part, cut.Paths)
			}
		}
		move(m.Info, cut.Paths)
	}
	if prompt != nil {
		c.addNote(prompt, next(idOf(c.Messages[len(c.Messages)-1].Info)), cut)
	}
	parts := 0
	for _, m := range c.Messages {
		for _, part := range m.Parts {
			parts++
			part.set("id", fmt.Sprintf("%s%s%07d", idOf(part)[:orderedLen], salt, parts))
		}
	}
	data = timeline.EncodeInput(conversation{c.newInfo(cut, now), c.Messages})
	return session, []byte(strings.NewReplacer(renames...).Replace(string(data)))
}

func move(o object, paths *adapter.Mover) {
	for field, value := range o {
		o[field] = paths.JSON(value)
	}
}

// addNote ends with a message that only the model reads. It repeats the last prompt's choice of agent and model.
func (c *conversation) addNote(prompt object, id string, cut adapter.Cut) {
	info, part := maps.Clone(prompt), object{}
	delete(info, "summary")
	info.set("id", id)
	info.set("time", map[string]int64{"created": timeOf(c.Messages[len(c.Messages)-1].Info, "created") + 1})
	for field, value := range map[string]any{
		"id": "prt" + id[len("msg"):], "sessionID": cut.Session, "messageID": id, "type": "text", "text": cut.Note, "synthetic": true,
	} {
		part.set(field, value)
	}
	c.Messages = append(c.Messages, message{info, []object{part}})
}

// newInfo describes the new session. Its rules outlast the printed command, and hold even under --auto.
func (c *conversation) newInfo(cut adapter.Cut, now int64) object {
	info := maps.Clone(c.Info)
	for _, field := range []string{"parentID", "workspaceID", "revert", "share", "summary", "cost", "tokens"} {
		delete(info, field)
	}
	info.set("title", c.title(cut))
	info.set("time", map[string]int64{"created": now, "updated": now})
	rules := append([]any{}, get[[]any](info, "permission")...)
	for _, original := range cut.Paths.Names() {
		rules = append(rules, map[string]string{"permission": "external_directory", "pattern": original + "/*", "action": "deny"})
	}
	info.set("permission", rules)
	return info
}
