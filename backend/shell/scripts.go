package shell

import (
	_ "embed"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"mcpops/backend/engine"
)

var (
	//go:embed scripts/common.sh
	commonScript string
	//go:embed scripts/probe.sh
	probeScript string
	//go:embed scripts/worker.sh
	workerScript string
	//go:embed scripts/watchdog.sh
	watchdogScript string
	//go:embed scripts/terminal.sh
	terminalScript string
	//go:embed scripts/program.sh
	programScript string
)

// scripted returns spec with a script as its command. The text goes in a variable, so that ps shows only the name.
func scripted(spec engine.ExecSpec, shell, name, script string, args ...string) engine.ExecSpec {
	spec.Command = append([]string{shell, "-c", `eval "$MCPOPS_SCRIPT"; eval "$__mcp_then"`, name}, args...)
	spec.Env = append(slices.Clip(spec.Env), "MCPOPS_SCRIPT="+commonScript+script)
	return spec
}

// newTag returns the nine digits that mark a session's processes. A command adds six of its own.
func newTag() string {
	return strconv.Itoa(1e8 + rand.IntN(9e8)) //nolint:gosec // It has only to differ from the others.
}

// quote returns text as one shell word on one line.
func quote(text string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(text, "'", `'\''`), "\n", `'"$__mcp_nl"'`) + "'"
}
