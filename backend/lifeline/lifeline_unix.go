//go:build unix

package lifeline

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func wait(parent int) {
	for ; os.Getppid() == parent; time.Sleep(250 * time.Millisecond) {
		stdout := []unix.PollFd{{Fd: 1, Events: unix.POLLHUP}}
		if _, err := unix.Poll(stdout, 0); err == nil && stdout[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0 {
			return
		}
	}
}
