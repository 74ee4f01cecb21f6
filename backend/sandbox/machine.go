package sandbox

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// machineName tells apart machines that share a home folder, or a copy of one. A Mac takes its host name
// from the network that it is on, so there it is the hardware's id. Cloned Linux machines often share theirs.
func machineName() (string, error) {
	if runtime.GOOS == "darwin" {
		ctx, cancel := context.WithTimeout(context.Background(), cleanupLimit)
		defer cancel()
		listing, _ := exec.CommandContext(ctx, "/usr/sbin/ioreg", "-rd1", "-c", "IOPlatformExpertDevice").Output()
		if id := platformUUID(string(listing)); id != "" {
			return id, nil
		}
	}
	return os.Hostname()
}

func platformUUID(listing string) string {
	_, rest, _ := strings.Cut(listing, `"IOPlatformUUID" = "`)
	id, _, _ := strings.Cut(rest, `"`)
	return id
}
