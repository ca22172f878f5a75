PREFIX ?= $(HOME)/.local
BIN = bin
VERSION = $(shell git describe --tags --always --dirty 2>/dev/null)

# Recipes read these from the environment, so that any folder name is safe in them.
export PREFIX BIN

PROGRAMS = tm $(wildcard tm-*)

.PHONY: bench bench-blame browser-test build demo install test host-test lint

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X timemachine/internal/version.stamp=$(VERSION)' -o "$$BIN/" ./...

# Each program is renamed into place, so a hook that starts meanwhile finds a whole one.
install: build
	@set -e; \
	case "$$PREFIX" in "~" | "~/"*) PREFIX="$$HOME$${PREFIX#?}" ;; esac; \
	mkdir -p "$$PREFIX/bin"; \
	for p in $(PROGRAMS); do \
		install -m 755 "$$BIN/$$p" "$$PREFIX/bin/.$$p.new"; \
		mv -f "$$PREFIX/bin/.$$p.new" "$$PREFIX/bin/$$p"; \
	done; \
	"$$PREFIX/bin/tm" install

demo: build
	"$$BIN/tm" demo

test:
	go test ./...

# Opens the report in headless Chromium.
browser-test:
	go test -tags browser -count=1 ./browsertest/

# Drives the pinned Claude Code against a mock model. Needs Linux, npm and tmux.
host-test: hosttest/node_modules/.package-lock.json
	go test -tags host -count=1 ./hosttest/

hosttest/node_modules/.package-lock.json: hosttest/package-lock.json
	cd hosttest && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

# Prints the table of docs/performance.md. For a part of it: make bench ARGS='-rows scan -trees medium'
bench: build
	go run -tags bench ./bench -bin "$$BIN" $(ARGS)

# Prints the table of docs/why.md. Needs npm. For a part of it: make bench-blame ARGS='-only tuning -v'
bench-blame: build
	go test -tags bench ./bench/blame
	go run -tags bench ./bench/blame -bin "$$BIN" $(ARGS)

# The linter's cache names files by path, so one shared with a deleted checkout reports false faults.
lint:
	.ci/install-linter
	GOLANGCI_LINT_CACHE="$$PWD/.cache/lint" .cache/bin/golangci-lint run ./...
	GOOS=linux go vet -tags host,bench,browser ./...
	GOOS=darwin go vet -tags host,bench,browser ./...
