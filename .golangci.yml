version: "2"

run:
  tests: true
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - dupword
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - fatcontext
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - gocyclo
    - godox
    - gosec
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        backend-has-no-front-end:
          files: ["**/backend/**"]
          deny:
            - { pkg: github.com/spf13/cobra, desc: commands belong in cli-plugin }
            - { pkg: github.com/labstack/echo, desc: handlers belong in extension }
        mcp-sdk:
          files: ["$all", "!$test", "!**/e2e/**", "!**/backend/tools/**", "!**/backend/hosted/**"]
          deny:
            - { pkg: github.com/modelcontextprotocol/go-sdk, desc: only backend/tools and backend/hosted speak MCP }
        engine-client:
          files: ["$all", "!**/e2e/**", "!**/backend/engine/**"]
          deny:
            - { pkg: github.com/docker/docker/client, desc: reach the Engine through backend/engine }
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print(ln)?)$
          msg: stdout carries the protocol; write to an injected stream
    gocyclo:
      min-complexity: 25
    godox:
      keywords: [TODO, FIXME]
    gosec:
      excludes:
        - G104 # errcheck covers unchecked errors
        - G115 # flags every integer conversion
        # Running the user's programs, and opening the user's files and hosts, is this program's job.
        - G204
        - G304
        - G702
        - G703
        - G704
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: { begin: false }
      tb: { name: false, begin: false }
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: (_test\.go$|^e2e/)
        linters: [gosec, dupword]
    paths: [node_modules]

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: mcpops
    goimports:
      local-prefixes: [mcpops]
  exclusions:
    paths: [node_modules]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
