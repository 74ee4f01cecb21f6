//go:build !linux

package stack

import "os/exec"

// runTied relies on a plugin ending when its CLI does, and on Compose failing once our relay is gone.
func runTied(cmd *exec.Cmd) error { return cmd.Run() }
