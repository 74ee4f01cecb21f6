package sshconn

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestNoChildOutlivesAKill(t *testing.T) {
	eachClient(t, func(t *testing.T, line string) {
		f := setup(t)
		pidFile := f.Dir + "/pid"
		f.configure(line, "ProxyCommand sh -c 'echo $$ >"+pidFile+"; exec sleep 60'")
		client := exec.Command(f.self, "client", "ssh://box")
		assert.NilError(t, client.Start())
		var pid []byte
		eventually(t, func() bool { pid, _ = os.ReadFile(pidFile); return len(pid) > 0 })
		assert.NilError(t, client.Process.Kill())
		_ = client.Wait()
		eventually(t, func() bool {
			cmdline, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/cmdline")
			return len(cmdline) == 0
		})
	})
}
