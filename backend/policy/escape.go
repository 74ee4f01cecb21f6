package policy

import (
	"path"
	"slices"
	"strings"
)

// EscapingCapability reports whether a capability is a known way from a container to its host.
func EscapingCapability(name string) bool {
	name = strings.TrimPrefix(strings.ToUpper(name), "CAP_")
	return slices.Contains([]string{"ALL", "SYS_ADMIN", "SYS_MODULE", "SYS_RAWIO", "SYS_BOOT", "DAC_READ_SEARCH", "BPF"}, name)
}

// EscapingDevice reports whether a device is one of the host's disks, or its memory.
func EscapingDevice(device string) bool {
	name := strings.TrimPrefix(path.Clean(device), "/dev/")
	return name == "/dev" || slices.ContainsFunc([]string{"sd", "vd", "xvd", "nvme", "mmcblk", "md", "dm-", "mapper", "disk", "mem", "kmem"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// EscapingMount reports whether a bind mount gives away the host: its root, its engine's
// socket or data, or a folder that holds them.
func EscapingMount(source, destination string) bool {
	for _, p := range []string{source, destination} {
		name := strings.ToLower(path.Base(strings.ReplaceAll(p, `\`, "/")))
		runtime := strings.Contains(name, "docker") || strings.Contains(name, "containerd") || strings.Contains(name, "podman")
		if runtime && (strings.Contains(name, ".sock") || name == "docker_engine") {
			return true
		}
	}
	source = OnHost(source)
	return slices.ContainsFunc([]string{
		"/", "/etc", "/root", "/dev", "/proc", "/sys", "/var", "/var/lib", "/var/lib/docker", "/var/run", "/run",
		"/var/run/docker", "/run/docker", "/var/run/containerd", "/run/containerd", "/run/podman", "/run/user", "/run/user/*",
	}, func(pattern string) bool {
		ok, _ := path.Match(pattern, source)
		return ok
	})
}
