package triage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpops/backend/engine"
)

func startFailure(f *Facts) *Finding {
	message := f.State.Error
	if message == "" || f.State.Live() {
		return nil
	}
	finding := &Finding{Severity: Failure, Summary: "could not start", Evidence: []string{engine.RuntimeCause(message)}, Next: "correct what the engine names, then docker_start"}
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(message), part) })
	}
	switch {
	case has("port is already allocated", "address already in use"):
		finding.Summary += ": " + portHolder(f, message)
		finding.Next = "stop what holds the port, or recreate this container on another"
	case has("network") && has("not found", "no such") && !has("exec:", "mount"):
		finding.Summary += ": its network is missing"
		finding.Next = "recreate the container (docker compose up --force-recreate), as it refers to the old network"
	case has("exec:") && has("not found", "no such file"):
		finding.Summary += ": its program is missing"
		finding.Next = "correct the command or entrypoint; docker_inspect shows it"
	case has("exec:") && has("permission denied"):
		finding.Summary += ": its program is not executable"
		finding.Next = "chmod +x it in the image or the mount"
	case has("no space left"):
		finding.Summary += ": no space left on the host"
		finding.Next = "docker_list_resources kind=disk shows what can be reclaimed"
	case has("mount", "volume"):
		finding.Summary += ": a mount failed"
		finding.Next = "check that the source exists on the host, and is a file or a folder as its target is"
	case has("unable to find user", "unable to find group"):
		finding.Summary += ": its user is not in the image"
		finding.Next = "use a numeric uid, or add the user to the image"
	}
	return finding
}

func portHolder(f *Facts, message string) string {
	match := compile(`([\d.]*):(\d+)(?::[\d.:]+)?(?:/\w+)?(?: failed)?: (?:bind|port is|address already)`).FindStringSubmatch(message)
	if match == nil {
		return "an address that it needs is taken"
	}
	port, _ := strconv.Atoi(match[2])
	everywhere := func(address string) bool { return address == "" || address == "0.0.0.0" || address == "::" }
	clashes := func(p engine.Port) bool {
		return p.Public == port && (everywhere(p.Address) || everywhere(match[1]) || p.Address == match[1]) &&
			slices.ContainsFunc(f.Ports, func(own engine.Port) bool { return own.Public == port && own.Protocol == p.Protocol })
	}
	for _, other := range f.Neighbours {
		if other.ID != f.ID && slices.ContainsFunc(other.Ports, clashes) {
			return fmt.Sprintf("port %d is taken, by the container %s", port, other.Name)
		}
	}
	if strings.Contains(message, "already allocated") {
		return fmt.Sprintf("port %d was taken by a container, but none publishes it now", port)
	}
	return fmt.Sprintf("port %d was taken by a process on the host's network; no container publishes it", port)
}

// execFailure is what the runtime logs when the kernel will not run the program.
const execFailure = `(?i)^(?:exec \S+|standard_init_linux.*|\[FATAL tini.*exec \S+ failed): (?:exec format error|no such file or directory)`

func wontExecute(f *Facts) *Finding {
	lines := f.logged(execFailure)
	if len(lines) == 0 || !f.failing() {
		return nil
	}
	finding := &Finding{Severity: Failure, Lines: lines}
	switch {
	case !strings.Contains(strings.ToLower(lines[0].Text), "format error"):
		finding.Summary = "its program, or the interpreter or loader that it names, is missing"
		finding.Next = "check the path, the script's #! line and CRLF line ends, and glibc binaries on Alpine"
	case f.ImageArch != "" && f.HostArch != "" && f.ImageArch != f.HostArch:
		finding.Summary = fmt.Sprintf("wrong architecture: the image is for %s and the host is %s", f.ImageArch, f.HostArch)
		finding.Next = "pull or build the image with --platform linux/" + f.HostArch
	default:
		finding.Summary = "its program cannot be executed: either it is built for another architecture, or it is a script with no #! line"
		finding.Next = "check the entrypoint's file"
	}
	return finding
}
