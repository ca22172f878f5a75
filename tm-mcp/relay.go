package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"timemachine/internal/agent/relay"
	"timemachine/internal/base/program"
	"timemachine/internal/ui/cli"
)

// stale is how long after posting an event the mod may have given it to a process instead.
const stale = time.Second

// relayCommand takes the events of Claude Code's mod, which can speak HTTP but not the
// watcher's protocol. It is in this program because no other has an HTTP server.
type relayCommand struct {
	Agent string `help:"The agent whose plugin sends the events, if not Claude Code."`
}

// Run serves a socket that only the user can reach, until it is told to end or its parent has.
func (c *relayCommand) Run(*cli.Env) error {
	self, err := program.Self()
	if err != nil {
		return err
	}
	build, err := os.Stat(self)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir, err := os.MkdirTemp("", "tm-relay-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	if err != nil {
		return err
	}

	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(http.ResponseWriter, *http.Request) {}) // a sign of life
	routes.HandleFunc("POST /{id}/{sent}", func(w http.ResponseWriter, r *http.Request) {
		if now, err := os.Stat(self); err != nil || !os.SameFile(build, now) {
			http.Error(w, "the programs were replaced or removed", http.StatusGone)
			return
		}
		c.pass(w, r)
	})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() {
		// A host that was killed sends no signal.
		for parent := os.Getppid(); os.Getppid() == parent; {
			time.Sleep(time.Second)
		}
		stop()
	}()
	context.AfterFunc(ctx, func() { server.Close() })
	if _, err := fmt.Println("listening on", listener.Addr()); err != nil {
		return err
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// pass answers with what a hook would print. After any other status, the mod starts a hook's process itself.
func (c *relayCommand) pass(w http.ResponseWriter, r *http.Request) {
	if sent, err := strconv.ParseInt(r.PathValue("sent"), 10, 64); err != nil || time.Since(time.UnixMilli(sent)) > stale {
		http.Error(w, "the event came too late", http.StatusRequestTimeout)
		return
	}
	var args []string
	if c.Agent != "" {
		args = []string{"--agent", c.Agent}
	}
	stdout, err := relay.Send(relay.Event{Args: args, Env: append(os.Environ(), relay.IDVariable+"="+r.PathValue("id")), Payload: r.Body})
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(stdout) // the mod has stopped waiting
}
