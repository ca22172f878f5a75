package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"timemachine/internal/agent/agents"
	"timemachine/internal/agent/claude"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/version"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/undo/chronos"
)

// optionsDelay gives SessionStart time to mirror the plugin's options, which only hooks receive.
const optionsDelay = 3 * time.Second

type mcpCommand struct{}

func (*mcpCommand) Help() string {
	return `An MCP client starts this; the plugin has Claude Code do so. The setting
modelTools chooses the tools: off, read (the default) or rollback.

Examples:
	tm mcp -C /path/to/project  as a client's server command`
}

func (*mcpCommand) Run(env *cli.Env) error {
	if env.Slash {
		return fail.Usage("mcp is for an MCP client to start").Hint("to see the checkpoints, type: %s", typed(env))
	}
	s := &server{env: env, offered: map[string]bool{}, mcp: mcp.NewServer(
		&mcp.Implementation{Name: "time-machine", Version: version.String()},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}}},
	)}
	config, _ := env.Project()
	s.offer(config)
	defer time.AfterFunc(optionsDelay, func() { s.offer(settings.Load()) }).Stop()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	client := newWire(os.Stdout)
	err := client.cause(s.mcp.Run(ctx, client.transport(os.Stdin, config.Timeout)))
	if ctx.Err() != nil || errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// server keeps nothing of the project between calls: the settings, the store
// and the session can all change while it runs.
type server struct {
	env *cli.Env
	mcp *mcp.Server

	mu      sync.Mutex
	offered map[string]bool
}

// offer brings the list of tools into line with modelTools.
func (s *server) offer(config settings.Settings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range tools {
		wanted := t.offered(config.ModelTools)
		if wanted && !s.offered[t.name] {
			s.mcp.AddTool(t.declaration(), s.handler(t))
		} else if !wanted && s.offered[t.name] {
			s.mcp.RemoveTools(t.name)
		}
		s.offered[t.name] = wanted
	}
}

// handler makes every failure an answer that the model reads.
func (s *server) handler(t tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var answer []byte
		var err error
		result, failure := s.call(ctx, t, request.Params)
		if failure != nil {
			answer, err = failed(failure, s.env.Spell)
		} else {
			answer, err = succeeded(result)
		}
		if err == nil && (failure != nil || t.name != diffTool) { // a diff is cut into pages instead
			answer, err = fit(answer, maxAnswer())
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(answer)}}, IsError: failure != nil}, err
	}
}

func (s *server) call(ctx context.Context, t tool, params *mcp.CallToolParamsRaw) (any, error) {
	config := settings.Load()
	if s.offer(config); !t.offered(config.ModelTools) {
		return nil, fail.Refused("%s is turned off: modelTools is now %q", t.name, config.ModelTools)
	}
	a, err := t.parse(params.Arguments)
	if err != nil {
		return nil, err
	}
	h, announced, err := s.open(config, t, params)
	if err != nil {
		return nil, err
	}
	// Started from the agent's Bash, this server would be a way round both the
	// permission check and the rule that only a person acts.
	if t.name == rollbackTool && !announced && s.env.RequirePerson() != nil {
		return nil, fail.Refused("%s has not announced this call to %s, so it has passed no permission check; nothing was changed", agents.Title(agents.Caller().Host), t.name).
			Hint("call the plugin's own tool, with its hooks on, or ask the user to type %s", rollbackAsTyped())
	}
	return t.run(ctx, h, a)
}

// open finds the project and the session of one call, and reports whether the
// host's hooks announced it as a call of this tool.
func (s *server) open(config settings.Settings, t tool, params *mcp.CallToolParamsRaw) (h *history.History, announced bool, err error) {
	root := s.env.Root(config)
	if dir := agents.Caller().Root; dir != "" && s.env.Dir == "" {
		root = store.HookRoot(config, dir, ".", agents.Caller().Session)
	}
	st, err := openStore(config, root, t.name == checkpointTool)
	if err != nil {
		return nil, false, err
	}
	if session, call := announcement(st, t.name, params); session != nil {
		if call.Worktree != "" {
			if st, err = openStore(config, call.Worktree, t.name == checkpointTool); err != nil {
				return nil, false, err
			}
		}
		return &history.History{Store: st, Session: timeline.At(st, session.ID)}, true, nil
	}
	// The id in the environment is that of the session which started the server.
	host := agents.Caller().Session
	if timeline.CheckID(host) == nil {
		if state, err := timeline.At(st, host).State(); err == nil && state.Ended {
			host = ""
		}
	}
	h, err = chooseSession(s.env, st, host)
	return h, false, err
}

// announcement finds the open call that a request is, if an agent's hooks have told of it.
func announcement(st *store.Store, tool string, params *mcp.CallToolParamsRaw) (*timeline.Session, *timeline.Step) {
	callID, _ := params.Meta[claude.CallIDKey].(string)
	if caller := agents.Caller(); callID == "" && (caller.Name == "" || caller.Host != "") {
		return chronos.CallerOf(st, tool, params.Arguments)
	}
	if session, call := chronos.Caller(st, callID); session != nil && claude.IsMCPTool(call.Tool, tool) {
		return session, call
	}
	return nil, nil
}

func rollbackAsTyped() string {
	if caller := agents.Caller(); caller.Host != "" {
		return cmp.Or(caller.Slash, "tm") + " chronos rollback"
	}
	return "/chronos rollback"
}
