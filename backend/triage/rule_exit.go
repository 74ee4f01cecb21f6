package triage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpops/backend/logs"
)

// meaning gives an exit code with what is known of it.
func meaning(code int) string {
	text, known := map[int]string{
		0: "success", 1: "a general error", 2: "a general error, or wrong usage",
		126: "a command could not be executed", 127: "a command was not found",
		129: "SIGHUP", 130: "SIGINT, as from Ctrl-C", 132: "SIGILL: an instruction that this CPU lacks", 134: "SIGABRT: the program aborted",
		135: "SIGBUS: often a full /dev/shm", 136: "SIGFPE: an arithmetic fault", 137: "SIGKILL", 139: "SIGSEGV: a segmentation fault",
		141: "SIGPIPE", 143: "SIGTERM", 255: "the program's own error, or the engine or host went down under it",
	}[code]
	if !known {
		text = "the program's own code"
	}
	return fmt.Sprintf("exit code %d (%s)", code, text)
}

func crashLoop(f *Facts) *Finding {
	if !f.looping() {
		return nil
	}
	summary := fmt.Sprintf("crash loop: restarted %s; it was created %s ago", times(f.State.Restarts), brief(f.Now.Sub(f.Created)))
	code, known := f.State.ExitCode, f.is("restarting")
	crashes := f.crashes()
	if n := len(crashes); n > 0 {
		code, known = crashes[n-1].ExitCode, true
		if n > 1 {
			every := crashes[n-1].Ended.Sub(crashes[0].Ended) / time.Duration(n-1)
			summary = fmt.Sprintf("crash loop: restarted %s, lately about every %s", times(f.State.Restarts), brief(max(every, time.Second)))
		}
	}
	finding := &Finding{Severity: Failure, Summary: summary, Lines: f.lastWords(), Next: "fix what the log reports. More: docker_get_logs group=true"}
	f.noteEmptyLog(finding)
	if known {
		finding.Summary += "; last " + meaning(code)
	}
	if known && code == 0 {
		finding.Next = "its program ends and the restart policy starts it again: keep it in the foreground, or use restart: no for a job"
	}
	return finding
}

func exited(f *Facts) *Finding {
	s := f.State
	if f.is("dead") {
		return &Finding{Severity: Failure, Summary: "dead: the engine could not stop or remove it", Next: "docker_rm force=true"}
	}
	if !f.is("exited") || !f.failing() || s.Error != "" || f.killedForMemory() {
		return nil
	}
	finding := &Finding{
		Severity: Failure, Summary: fmt.Sprintf("exited %s ago with %s", brief(f.Now.Sub(s.FinishedAt)), meaning(s.ExitCode)),
		Lines: f.lastWords(), Next: "fix what the log reports, then docker_start. More: docker_get_logs group=true",
	}
	if strings.HasPrefix(f.RestartPolicy, "on-failure") && s.Restarts > 0 {
		finding.Summary = fmt.Sprintf("crash loop, given up after %d restarts: %s", s.Restarts, finding.Summary)
	}
	f.noteEmptyLog(finding)
	signalled := s.ExitCode == 137 || s.ExitCode == 143 || s.ExitCode == 130
	switch {
	case f.endedByItself():
		if s.ExitCode == 137 || s.ExitCode == 143 {
			finding.Summary += "; Docker recorded no request to stop it, and no OOM kill" + f.memoryLimitAside()
			finding.Next = "look for the sender on the host: dmesg for the kernel's OOM killer, or a supervisor"
		}
	case signalled, f.saidGoodbye():
		// This is how most stopped containers look once their events are forgotten.
		finding.Severity, finding.Evidence, finding.Next = Note, nil, ""
		finding.Summary += ", as is usual after docker stop"
		finding.Lines = finding.Lines[:min(len(finding.Lines), 2)]
		finding.Unknown = "who ended it: the engine's events no longer say"
	default:
		finding.Summary += "; the engine's events no longer say whether it was asked to stop"
	}
	return finding
}

func (f *Facts) memoryLimitAside() string {
	if f.Limits.Memory == 0 {
		return ""
	}
	return " (" + f.memoryLimit() + ")"
}

// saidGoodbye reports whether the log ends with the receipt of a signal to stop, and no error after it.
// "Shutting down" would not do: programs also say that when they give up.
func (f *Facts) saidGoodbye() bool {
	signal := compile(`(?i)\b(?:received|caught|got|handling)\b.*\b(?:sig(?:term|int|quit)|signal\W+(?:15|term)|shutdown (?:request|signal))|\bsig(?:term|int|quit)\W+received`)
	for _, g := range slices.Backward(f.Log) {
		if f.State.FinishedAt.Sub(g.Last) > time.Minute {
			break
		}
		if said := signal.MatchString(g.Text); said || g.Level >= logs.Error {
			return said
		}
	}
	return false
}

func (f *Facts) noteEmptyLog(finding *Finding) {
	if len(f.Log) > 0 {
		return
	}
	if finding.Next = "docker_inspect shows its command"; f.LogRead {
		finding.Evidence = []string{"it logged nothing"}
	}
}

// atRest explains a container that is not working, where nothing is wrong with that.
func atRest(f *Facts) *Finding {
	ago := brief(f.Now.Sub(f.State.FinishedAt))
	var summary string
	var lines []*logs.Group
	switch {
	case f.failing():
		return nil
	case f.stoppedOnPurpose() && f.State.Restarts > 1:
		summary = fmt.Sprintf("stopped on purpose %s ago, after its policy had restarted it %d times", ago, f.State.Restarts)
	case f.stoppedOnPurpose():
		summary = fmt.Sprintf("stopped on purpose %s ago", ago)
	case f.is("exited") && f.endedByItself():
		summary = fmt.Sprintf("finished %s ago with exit code 0", ago)
	case f.is("exited"):
		summary = fmt.Sprintf("finished, or was stopped, %s ago with exit code 0", ago)
	case f.is("created"):
		summary = "created but never started"
	case f.is("paused"):
		summary = "paused, so it answers nothing until docker unpause"
	case f.State.Restarts > 2 && f.uptime() < time.Minute && len(f.crashes()) < 2 && f.Now.Sub(f.Created) > slowest:
		// An old container's count does not tell a loop from crashes that were months apart.
		return &Finding{
			Severity: Warning, Next: "docker_get_logs group=true since=10m",
			Summary: fmt.Sprintf("its policy has restarted it %d times, last %s ago; the engine's events do not give the rate", f.State.Restarts, brief(f.uptime())),
		}
	case f.State.Restarts > 0:
		summary = fmt.Sprintf("was restarted %s by its policy, and has now been up for %s", times(f.State.Restarts), brief(f.uptime()))
	default:
		return nil
	}
	// A wrapper script can swallow its program's exit code.
	if f.is("exited") {
		if lines = f.worst(func(g *logs.Group) bool { return g.Level == logs.Fatal }); len(lines) > 0 {
			summary += ", though its log has a fatal error"
		}
	}
	return &Finding{Severity: Note, Summary: summary, Lines: lines}
}
