package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"timemachine/internal/testkit/testkit"
)

func TestBadLinesAndAnEarlyEndLoseNoAnswer(t *testing.T) {
	t.Parallel()
	cmd := testkit.New(t).Command("tm", "mcp")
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

// The input stays open, so only the failed write can end the server.
func TestAnAnswerThatCannotBeWrittenEndsTheServer(t *testing.T) {
	t.Parallel()
	serve := func(out *os.File) (string, error) {
		defer out.Close()
		var stderr strings.Builder
		cmd := testkit.New(t).Command("tm", "mcp")
		cmd.Stdout, cmd.Stderr = out, &stderr
		in, err := cmd.StdinPipe()
		if err == nil {
			_, err = io.WriteString(in, `{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n")
		}
		if err != nil {
			t.Fatal(err)
		}
		err = cmd.Run()
		return stderr.String(), err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	_ = reader.Close()
	if said, err := serve(writer); err != nil || said != "" {
		t.Errorf("once its client had gone: %v: %s", err, said)
	}
	readOnly, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	if said, err := serve(readOnly); err == nil || !strings.Contains(said, "bad file descriptor") {
		t.Errorf("with an output that takes nothing: %v: %s", err, said)
	}
}
