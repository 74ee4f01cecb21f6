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
            - { pkg: mcpops/extension, desc: the backend knows no front end }
        # The layers of docs/architecture.md, lowest first.
        basics:
          list-mode: lax
          files: ["**/backend/{assistant,audit,charset,config,install,jsonc,lifeline,logs,output,plain,policy,redact,secrets,state,suggest}/*.go"]
          deny: [{ pkg: mcpops, desc: the basics import only each other }]
          allow: [mcpops/backend/charset$, mcpops/backend/config$, mcpops/backend/jsonc$, mcpops/backend/plain$, mcpops/backend/policy$, mcpops/backend/redact$, mcpops/backend/state$, mcpops/backend/suggest$]
        engines:
          list-mode: lax
          files: ["**/backend/{compose,engine,hosts,images,php,sshconn,gate}/*.go", "!$test"]
          deny: [{ pkg: mcpops, desc: the gate and what is below it know no operation }]
          allow: [mcpops/backend/audit$, mcpops/backend/charset$, mcpops/backend/compose$, mcpops/backend/config$, mcpops/backend/engine$, mcpops/backend/hosts$, mcpops/backend/images$, mcpops/backend/jsonc$, mcpops/backend/output$, mcpops/backend/php$, mcpops/backend/plain$, mcpops/backend/policy$, mcpops/backend/redact$, mcpops/backend/sshconn$, mcpops/backend/state$, mcpops/backend/suggest$]
        operations:
          files: ["**/backend/**", "!**/backend/{tools,console,monitor}/*.go", "!$test"]
          deny:
            - { pkg: mcpops/backend/tools, desc: an operation knows no front end }
            - { pkg: mcpops/backend/console, desc: an operation knows no front end }
            - { pkg: mcpops/backend/monitor, desc: an operation knows no front end }
        identity:
          list-mode: strict
          files: ["**/cli-plugin/identity/*.go"]
          allow: [os$, strconv$] # It must be initialised before the rest.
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
        - pattern: ^engine\.Pool$
          msg: an operation gets its engine from the gate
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
      # Besides the gate, these act for the user and not for an assistant.
      - path: ^backend/(gate|doctor|monitor|sandbox)/
        text: engine\.Pool
        linters: [forbidigo]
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
