package codex

import (
	"fmt"
	"os"
	"testing"

	"timemachine/internal/session/timeline"
	"timemachine/internal/setup/hookup"
)

// Codex 0.177.3 wrote this hash when the hook was trusted.
func TestTheHashIsCodexsOwn(t *testing.T) {
	h := handler{Command: "(cat;echo;env|grep CODEX;pwd) >>~/ev", Timeout: 60, Type: "command"}
	if got, want := h.hash("stop"), "sha256:77132d86fcac221706fc73fa6bb8b3af881f92d8398dfebada2b79617f95c737"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoticesFollowTheReview(t *testing.T) {
	p := hookup.Place{Agent: Agent, Folder: t.TempDir(), Bin: "/it's here"}
	write := func(name, text string) {
		if err := os.WriteFile(p.Path(name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(hooksFile, fmt.Sprintf(`{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}, %s]}}`, timeline.EncodeInput(p.Group(600))))
	hash := handler{Command: p.HookLine(), Timeout: 600, Type: "command"}.hash("stop")
	trust := func(position, hash string) string {
		return fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", p.Path(hooksFile)+":stop:"+position, hash)
	}
	for config, want := range map[string]string{
		"":                                     "hooks_untrusted",
		trust("1:0", hash):                     "",
		trust("0:0", hash):                     "hooks_untrusted",
		trust("1:0", "sha256:of another line"): "hooks_untrusted",
		trust("1:0", hash) + "enabled = false": "hooks_disabled",
		trust("1:0", hash) + "[features]\nhooks = false": "hooks_off",
	} {
		write(configFile, config)
		got := ""
		for _, notice := range notices(p) {
			got += notice.Code
		}
		if got != want {
			t.Errorf("got %q, want %q, for:\n%s", got, want, config)
		}
	}
}
