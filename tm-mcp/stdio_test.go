package main

import (
	"strings"
	"testing"

	"timemachine/internal/testbin"
)

func TestBadLinesAndAnEarlyEndLoseNoAnswer(t *testing.T) {
	t.Parallel()
	cmd := testbin.New(t).Command("tm", "mcp")
	cmd.Stdin = strings.NewReader("\ufeff" + strings.Join([]string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"pipe","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		"not JSON", "", `{"hello":1}`,
		`{"jsonrpc":"2.0","id":"last","method":"tools/call","params":{"name":"chronos_list_checkpoints"}}`,
	}, "\r\n"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("the server ended with %v", err)
	}
	wantText(t, string(out), `"id":1`, `"code":-32700`, `"code":-32600`, `"id":"last"`, `\"status\":\"ok\"`)
}
