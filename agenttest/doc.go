// Package agenttest runs Time Machine inside the real Codex, Gemini CLI, OpenCode
// and Copilot CLI, against a scripted model. Run it with "make agent-test"; the
// code has the build tag host.
//
// It starts only the releases pinned in agents.go. Like package hosttest, on which
// it builds, it gives them a scratch home folder, an empty environment and a network
// namespace that has nothing but loopback.
//
// A test makes a [hosttest.Bare] machine, puts an [Agent] on it with [Agent.On],
// and has it play a list of calls with [User.Work].
package agenttest
