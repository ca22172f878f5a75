PREFIX ?= ~/.local
BIN = bin
DIST = dist
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
BUILT = .cache/dist
# A copy without .git must not take the version of a repository around it, and a tag may hold quotes.
VERSION = $(shell test -e .git && git describe --tags --always --dirty 2>/dev/null | LC_ALL=C tr -c 'A-Za-z0-9._+/\n' -)
SOURCE_DATE_EPOCH ?= $(shell test -e .git && git log -1 --no-show-signature --format=%ct 2>/dev/null || date +%s)

# Recipes read these from the environment, so that any folder name is safe in them.
export PREFIX BIN BUILT DIST

# The host tests empty this, to share the compiled packages of the other tests.
TRIMPATH ?= -trimpath
LINK = -s -w -X timemachine/internal/base/version.stamp=$(VERSION)
# With -buildvcs, go fails in a clone that git will not read, such as another user's.
GO_BUILD = CGO_ENABLED=0 go build $(TRIMPATH) -buildvcs=false -ldflags '$(LINK)'
# Without cgo, tests share their compiled packages with the programs. The linter runs vet.
GO_TEST = env CGO_ENABLED=0 go test -vet=off -timeout 30m
# The slowest start first, so that no core is idle at the end.
PACKAGES = ./testscripts ./stresstest ./internal/cause/isolate ./...
JOBS = $(shell expr 2 \* $$(getconf _NPROCESSORS_ONLN))

.PHONY: agent-test apfs-test bench bench-blame bench-host browser-test build demo dist install test host-test lint

build:
	$(GO_BUILD) -o "$$BIN/" ./...

install: build
	"$$BIN/tm" install --prefix "$$PREFIX"

# Archives, checksums, debs and a Homebrew formula. For fewer: make dist PLATFORMS=linux-amd64 SKIP=nfpm,homebrew
dist:
	@set -e; \
	for platform in $(PLATFORMS); do \
		echo "building $$platform"; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(GO_BUILD) -o "$$BUILT/$$platform/" ./...; \
	done
	VERSION='$(VERSION)' SOURCE_DATE_EPOCH='$(SOURCE_DATE_EPOCH)' TRIMPATH='$(TRIMPATH)' LINK='$(LINK)' .ci/dist $(PLATFORMS)

demo: build
	"$$BIN/tm" demo

# A third of the seeded cases, or all of them with LONG=1. Tests spend much of their time waiting, so two run for each core.
test:
	$(GO_TEST) $(if $(LONG),,-short -p $(JOBS) -parallel $(JOBS)) $(PACKAGES)

# Runs scripts on a FUSE disk that ignores letter case and Unicode form, as macOS does. Needs Linux.
# That disk is slow, so these are the scripts about names and paths. For others: make apfs-test SCRIPTS='undo.*'
SCRIPTS = names_.*|capture_names|paths_hint|project_root|repo_names|rerun_leak|restore_(folder_in_way|select|subfolder)
apfs-test:
	testscripts/apfs/with $(GO_TEST) -count=1 ./testscripts -run 'TestScripts/^($(SCRIPTS))$$'

# Opens the report in headless Chromium.
browser-test:
	$(GO_TEST) -tags browser -count=1 ./browsertest/

# Drives the pinned Claude Code against a mock model. Needs Linux, npm and tmux, and for its sandbox bubblewrap and socat.
# For another release: make host-test CLAUDE_VERSION=latest ARGS='-run Routes'
host-test: hosttest/node_modules/.package-lock.json
	.ci/install-pinned goreleaser
	$(if $(CLAUDE_VERSION),npm install --prefix .cache/claude --ignore-scripts --no-audit --no-fund --loglevel=error '@anthropic-ai/claude-code@$(CLAUDE_VERSION)')
	$(if $(CLAUDE_VERSION),HOSTTEST_CLAUDE="$$PWD/.cache/claude") $(GO_TEST) -tags host -count=1 ./hosttest/ $(ARGS)

# Drives the pinned Codex, Gemini CLI, OpenCode and Copilot CLI against a mock model. Needs Linux, npm and tmux.
# They are installed in .cache/agents, or in AGENTTEST_CACHE. For one of them: make agent-test ARGS='-run /codex'
agent-test:
	$(GO_TEST) -tags host -count=1 ./agenttest/ $(ARGS)

hosttest/node_modules/.package-lock.json: hosttest/package-lock.json
	cd hosttest && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

# Prints the table of docs/dev/performance.md. For a part of it: make bench ARGS='-rows scan -trees medium'
bench: build
	go run -tags bench -ldflags '-X timemachine/internal/base/version.stamp=$(VERSION)' ./bench -bin "$$BIN" $(ARGS)
	$(if $(ARGS)$(filter-out Linux,$(shell uname)),,$(MAKE) bench-host)

# Prints what the plugin, and each route, adds to a call in the real Claude Code, beside empty hooks. Needs Linux and npm.
bench-host:
	$(MAKE) host-test ARGS='-run NONE -bench . -benchtime 1x'

# Prints the tables of causes in docs/dev/performance.md. Needs npm. For a part: make bench-blame ARGS='-only tuning -v'
bench-blame: build
	$(GO_TEST) -tags bench ./bench/blame
	go run -tags bench ./bench/blame -bin "$$BIN" $(ARGS)

MAC_PACKAGES = ./...
# The linter's cache names files by path, so one shared with a deleted checkout reports false faults.
lint:
	.ci/lint-scripts
	.ci/install-pinned golangci-lint
	GOLANGCI_LINT_CACHE="$$PWD/.cache/lint" .cache/bin/golangci-lint run ./...
	GOOS=darwin go vet -tags host,bench $(MAC_PACKAGES)
