package main

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"timemachine/internal/base/fail"
	"timemachine/internal/cause/why"
	"timemachine/internal/session/history"
	"timemachine/internal/session/mask"
	"timemachine/internal/undo/chronos"
)

const (
	checkpointTool = "chronos_checkpoint"
	diffTool       = "chronos_diff"
	rollbackTool   = chronos.RollbackTool
)

// The types of argument, as JSON Schema names them.
const (
	text    = "string"
	count   = "integer"
	boolean = "boolean"
)

// tool is one of the model's tools. Its description is sent with every request, so it is short.
type tool struct {
	name, description string
	types             map[string]string
	required          []string
	run               func(context.Context, *history.History, arguments) (any, error)
}

var tools = []tool{
	{
		name: checkpointTool, description: "Save the project's files as a checkpoint.",
		types: map[string]string{"description": text},
		run: func(ctx context.Context, h *history.History, a arguments) (any, error) {
			return chronos.Take(ctx, h, a["description"])
		},
	},
	{
		name: "chronos_list_checkpoints", description: "List checkpoints, newest first.",
		types: map[string]string{"limit": count},
		run: func(_ context.Context, h *history.History, a arguments) (any, error) {
			return chronos.List(h, a.count("limit"))
		},
	},
	{
		name: diffTool, description: "Diff what checkpoint_id changed, or from_checkpoint to to_checkpoint (default WORKTREE). Paged.",
		types: map[string]string{"checkpoint_id": text, "from_checkpoint": text, "to_checkpoint": text, "max_chars": count, "offset": count, "path": text},
		run: func(ctx context.Context, h *history.History, a arguments) (any, error) {
			span := chronos.Span{Of: a["checkpoint_id"], From: a["from_checkpoint"], To: a["to_checkpoint"]}
			return chronos.Diff(ctx, h, span, chronos.Page{Path: a["path"], Offset: a.count("offset"), MaxChars: a.count("max_chars"), MaxBytes: maxAnswer()})
		},
	},
	{
		name: rollbackTool, description: `Put the files back to a checkpoint or "latest". Can be undone. clean=false keeps files created since.`,
		types: map[string]string{"checkpoint_id": text, "clean": boolean}, required: []string{"checkpoint_id"},
		run: func(ctx context.Context, h *history.History, a arguments) (any, error) {
			return chronos.Rollback(ctx, h, a["checkpoint_id"], a["clean"] != "false")
		},
	},
	{
		name: "chronos_why", description: "Rank the edits that may have broken the last failing test run or command, or that of step. Runs nothing.",
		types: map[string]string{"step": text},
		run: func(ctx context.Context, h *history.History, a arguments) (any, error) {
			return maskedRanking(ctx, h, a["step"])
		},
	},
}

func (t tool) offered(modelTools string) bool {
	return modelTools == "rollback" || modelTools == "read" && t.name != rollbackTool
}

func (t tool) declaration() *mcp.Tool {
	properties := map[string]any{}
	for name, kind := range t.types {
		properties[name] = map[string]string{"type": kind}
	}
	schema := map[string]any{"type": "object", "properties": properties}
	if t.required != nil {
		schema["required"] = t.required
	}
	return &mcp.Tool{Name: t.name, Description: t.description, InputSchema: schema, Annotations: &mcp.ToolAnnotations{
		ReadOnlyHint:    t.name != rollbackTool && t.name != checkpointTool,
		DestructiveHint: new(t.name == rollbackTool),
		OpenWorldHint:   new(false),
	}}
}

// arguments are checked values, as text. One that is null or empty is left out.
type arguments map[string]string

func (a arguments) count(name string) int {
	n, _ := strconv.Atoi(a[name]) // 0 if it was left out
	return n
}

// parse forgives quotes round a number or a boolean, and their lack round a
// step. It refuses an unknown name: a misspelt "clean" must not delete files.
func (t tool) parse(raw json.RawMessage) (arguments, error) {
	names := strings.Join(slices.Sorted(maps.Keys(t.types)), ", ")
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, fail.Usage("the arguments must be a JSON object").Hint("%s takes: %s", t.name, names)
	}
	a := arguments{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		kind, known := t.types[name]
		if !known {
			return nil, fail.Usage("unknown argument %.80q", name).Hint("%s takes: %s", t.name, names)
		}
		value, ok := "", true
		switch v := given[name].(type) {
		case nil:
		case string:
			value = strings.TrimSpace(v)
		case float64:
			value = strconv.FormatFloat(v, 'f', -1, 64)
		case bool:
			value, ok = strconv.FormatBool(v), kind == boolean
		default:
			ok = false
		}
		if ok && (value == "" || name == "offset" && value == "0") {
			continue
		}
		if n, err := strconv.Atoi(value); kind == count && (err != nil || n < 1) {
			return nil, fail.Usage("%s must be a whole number above 0", name)
		}
		if !ok || kind == boolean && value != "true" && value != "false" {
			return nil, fail.Usage("%s must be a %s", name, kind)
		}
		a[name] = value
	}
	for _, name := range t.required {
		if a[name] == "" {
			return nil, fail.Usage("%s is required", name).Hint("use an id from the list of checkpoints, or %s", chronos.Latest)
		}
	}
	return a, nil
}

// maskedRanking is the ranking of tm why for a step, or for the last failing run, with secrets masked.
func maskedRanking(ctx context.Context, h *history.History, step string) (*why.Report, error) {
	answer, err := why.Explain(ctx, h, why.Question{Run: step})
	if err == nil {
		err = answer.Update(h.Store)
	}
	if err != nil {
		return nil, err
	}
	files := mask.NewReader(h.Store.DB)
	for i := range min(len(answer.Suspects), why.MaxSuspects) {
		if answer.Suspects[i], err = why.Masked(files, answer.Suspects[i]); err != nil {
			return nil, err
		}
	}
	return new(answer.Report()), nil
}
