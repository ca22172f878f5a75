package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"timemachine/internal/testkit/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

type args = map[string]any

// reply declares the published names afresh, so that a change to one is noticed.
type reply struct {
	Status, Error, Commit, Diff, Stat string
	ID                                string `json:"checkpoint_id"`
	Safety                            string `json:"safety_checkpoint"`
	Checkpoints                       []struct{ ID, Time, Kind, Tool, Description string }
	Rest                              string
	NextOffset                        int `json:"next_offset"`
	FilesTotal                        int `json:"files_total"`
	Size                              int `json:"-"`
	More, Truncated                   bool
	NewFiles                          []string                        `json:"new_files"`
	NotCovered                        []struct{ Path, Reason string } `json:"not_covered"`
	Suspects                          []struct{ Path, Change, Hunk string }
	Changed                           any // files for a rollback, a count for why
}

// client is a project and the SDK's client, talking to the built tm mcp.
type client struct {
	*testkit.Scratch
	t       *testing.T
	session *mcp.ClientSession
	callID  string
}

func connect(t *testing.T, config string, env ...string) *client {
	t.Helper()
	t.Parallel()
	c := &client{Scratch: testkit.New(t), t: t}
	c.configure(config)
	cmd := c.Command("tm", "mcp")
	cmd.Env = append(cmd.Env, env...)
	var err error
	c.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	c.check(err)
	t.Cleanup(func() { c.check(c.session.Close()) })
	return c
}

func (c *client) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) configure(config string) {
	c.write("../home/.claude/time-machine/config.jsonc", `{"watch": false, `+config+"}")
}

func (c *client) write(name, text string) {
	c.t.Helper()
	name = filepath.Join(c.Project, name)
	c.check(os.MkdirAll(filepath.Dir(name), 0o755))
	c.check(os.WriteFile(name, []byte(text), 0o644))
}

// holds takes "" for a file that must not exist.
func (c *client) holds(name, want string) {
	c.t.Helper()
	got, err := os.ReadFile(filepath.Join(c.Project, name))
	if string(got) != want || (want == "") != os.IsNotExist(err) {
		c.t.Fatalf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (c *client) call(tool string, arguments any) reply {
	c.t.Helper()
	params := &mcp.CallToolParams{Name: "chronos_" + tool, Arguments: arguments}
	if c.callID != "" {
		params.Meta = mcp.Meta{"claudecode/toolUseId": c.callID}
	}
	result, err := c.session.CallTool(c.t.Context(), params)
	c.check(err)
	r := reply{Size: len(result.Content[0].(*mcp.TextContent).Text)}
	c.check(json.Unmarshal([]byte(result.Content[0].(*mcp.TextContent).Text), &r))
	if result.IsError != (r.Status == "error") {
		c.t.Fatalf("isError is %v for %+v", result.IsError, r)
	}
	return r
}

func (c *client) ok(tool string, arguments any) reply {
	c.t.Helper()
	r := c.call(tool, arguments)
	if r.Status != "ok" {
		c.t.Fatalf("%s %v: %+v", tool, arguments, r)
	}
	return r
}

func (c *client) fails(tool string, arguments any, want string) {
	c.t.Helper()
	if r := c.call(tool, arguments); r.Status != "error" || !strings.Contains(r.Error, want) {
		c.t.Errorf("%s %v: %+v, want an error with %q", tool, arguments, r, want)
	}
}

// tm runs a command that must end with this status.
func (c *client) tm(exit int, env string, words ...string) string {
	c.t.Helper()
	cmd := c.Command("tm", words...)
	cmd.Env = append(cmd.Env, strings.Fields(env)...)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != exit {
		c.t.Fatalf("tm %q: exit status %d, want %d\n%s", words, got, exit, out)
	}
	return string(out)
}

func (c *client) hook(session, name string, event args) {
	c.t.Helper()
	event["session_id"], event["hook_event_name"], event["cwd"] = session, name, c.Project
	data, err := json.Marshal(event)
	c.check(err)
	cmd := c.Command("tm-record")
	cmd.Stdin = strings.NewReader(string(data))
	c.check(cmd.Run())
}

// hooked does work between the two hooks of a call.
func (c *client) hooked(session, tool, id string, work func()) {
	c.t.Helper()
	event := args{"tool_name": tool, "tool_use_id": id, "tool_input": args{"command": id}}
	c.hook(session, "PreToolUse", event)
	c.callID = id
	work()
	c.callID = ""
	c.hook(session, "PostToolUse", event)
}

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
