version: "2"

run:
  allow-parallel-runners: true
  build-tags: [host, bench, browser]

linters:
  default: standard
  enable: [depguard, errorlint, misspell, revive, unconvert, unparam]
  settings:
    errcheck:
      # Removing a temporary file and closing what was only read are best effort.
      exclude-functions: [os.Remove, os.RemoveAll, (*os.Root).Remove]
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/internal/base/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/]
        git:
          list-mode: lax
          files: ["**/internal/git/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/]
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/]
        session:
          list-mode: lax
          files: ["**/internal/session/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/, timemachine/internal/session/]
        agent:
          list-mode: lax
          files: ["**/internal/agent/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/, timemachine/internal/session/, timemachine/internal/agent/]
        undo:
          list-mode: lax
          files: ["**/internal/undo/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/, timemachine/internal/session/, timemachine/internal/undo/]
        upkeep:
          list-mode: lax
          files: ["**/internal/upkeep/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/, timemachine/internal/session/, timemachine/internal/upkeep/]
        cause:
          list-mode: lax
          files: ["**/internal/cause/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/, timemachine/internal/session/, timemachine/internal/undo/, timemachine/internal/cause/]
        share:
          list-mode: lax
          files: ["**/internal/share/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/, timemachine/internal/session/, timemachine/internal/undo/, timemachine/internal/share/]
        ui:
          list-mode: lax
          files: ["**/internal/ui/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/, timemachine/internal/session/, timemachine/internal/agent/, timemachine/internal/undo/, timemachine/internal/upkeep/, timemachine/internal/cause/, timemachine/internal/share/, timemachine/internal/ui/]
        setup:
          list-mode: lax
          files: ["**/internal/setup/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/, timemachine/internal/session/, timemachine/internal/agent/, timemachine/internal/undo/, timemachine/internal/upkeep/, timemachine/internal/cause/, timemachine/internal/share/, timemachine/internal/ui/, timemachine/internal/setup/, timemachine/plugin]
        testkit:
          list-mode: lax
          files: ["**/internal/testkit/**", "!$test"]
          deny: [{pkg: timemachine/, desc: "imports point down; see docs/dev/architecture.md"}]
          allow: [timemachine/internal/base/, timemachine/internal/git/, timemachine/internal/engine/, timemachine/internal/session/, timemachine/internal/testkit/]
        programs:
          files: ["**/cmd/**", "**/tm-*/*.go", "!**/tm-setup/*.go", "!$test"]
          deny:
            - {pkg: timemachine/internal/setup/, desc: only tm-setup installs and checks}
            - {pkg: timemachine/internal/testkit/, desc: only tests and benchmarks use the test kit}
        terminal-stays-at-the-edge:
          files: ["**/internal/**", "!**/internal/ui/**"]
          deny:
            - {pkg: github.com/alecthomas/kong, desc: flags belong to the programs and internal/ui}
            - {pkg: github.com/fatih/color, desc: colour belongs to the programs and internal/ui}
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
