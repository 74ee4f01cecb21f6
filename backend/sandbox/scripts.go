package sandbox

import _ "embed" // for the scripts that run in containers

var (
	//go:embed scripts/install.cjs
	installScript string
	//go:embed scripts/relay.sh
	relayScript string
	//go:embed scripts/relay.cjs
	nodeRelayScript string
	//go:embed scripts/watchdog.sh
	watchdogScript string
)
