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
        imports-point-down:
          files: ["**/internal/**"]
          deny:
            - {pkg: timemachine/cmd/, desc: a package never imports a program}
            - {pkg: timemachine/tm-, desc: a package never imports a program}
        terminal-stays-at-the-edge:
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/term/**"]
          deny:
            - {pkg: github.com/alecthomas/kong, desc: flags belong to the programs and internal/cli}
            - {pkg: github.com/fatih/color, desc: colour belongs to the programs and internal/term}
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
