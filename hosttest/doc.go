// Package hosttest runs Time Machine inside the real Claude Code, against a
// scripted model. Run it with "make host-test"; the code has the build tag host.
//
// The only Claude Code that it starts is the copy pinned in package.json, with
// a scratch home folder and an empty environment, in a network namespace that
// has nothing but loopback.
//
// A test makes a [Host], tells its [Model] what to answer, and then either runs
// prompts headless with [Host.Prompt] or watches a [Screen].
package hosttest
