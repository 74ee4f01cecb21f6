package triage

import (
	"fmt"
	"strings"
	"time"
)

// meaning gives an exit code with what is known of it.
func meaning(code int) string {
	text, known := map[int]string{
		0: "success", 1: "the program's own error", 2: "often wrong usage or a script's syntax",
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
	summary := fmt.Sprintf("crash loop: restarted %d times since it was created %s ago", f.State.Restarts, brief(f.Now.Sub(f.Created)))
	code, known := f.State.ExitCode, f.is("restarting")
	crashes := f.crashes()
	if n := len(crashes); n > 0 {
		code, known = crashes[n-1].exitCode, true
		if n > 1 {
			every := crashes[n-1].at.Sub(crashes[0].at) / time.Duration(n-1)
			summary = fmt.Sprintf("crash loop: restarted %d times, lately about every %s", f.State.Restarts, brief(max(every, time.Second)))
		}
	}
	finding := &Finding{Severity: Failure, Summary: summary, Lines: f.lastWords(), Next: "fix what the log reports; a restart will not help. More: docker_get_logs group=true"}
	if known {
		finding.Summary += "; last " + meaning(code)
	}
	if known && code == 0 {
		finding.Next = "its program ends at once and the restart policy starts it again: keep it in the foreground, or use restart: no for a job"
	}
	return finding
}

func exited(f *Facts) *Finding {
	s := f.State
	if f.is("dead") {
		return &Finding{Severity: Failure, Summary: "dead: the engine could not remove it", Next: "docker_rm force=true"}
	}
	if !f.is("exited") || !f.failing() || s.Error != "" || f.killedForMemory() {
		return nil
	}
	finding := &Finding{
		Severity: Failure, Summary: fmt.Sprintf("failed %s ago with %s", brief(f.Now.Sub(s.FinishedAt)), meaning(s.ExitCode)),
		Lines: f.lastWords(), Next: "fix what the log reports, then docker_start. More: docker_get_logs group=true",
	}
	if strings.HasPrefix(f.RestartPolicy, "on-failure") && s.Restarts > 0 {
		finding.Summary = fmt.Sprintf("crash loop, given up after %d restarts: %s", s.Restarts, finding.Summary)
	}
	if len(finding.Lines) == 0 {
		finding.Evidence, finding.Next = []string{"its log is empty"}, "docker_inspect shows its command"
	}
	if s.ExitCode != 137 && s.ExitCode != 143 && s.ExitCode != 130 {
		return finding
	}
	finding.Summary = fmt.Sprintf("ended %s ago with %s, and was not killed for its memory limit", brief(f.Now.Sub(s.FinishedAt)), meaning(s.ExitCode))
	if len(f.crashes()) > 0 && s.ExitCode != 130 {
		finding.Summary += "; the signal did not come through Docker"
		finding.Next = "look for the sender on the host: dmesg for the kernel's OOM killer, or a supervisor"
		return finding
	}
	// This is how most stopped containers look once their events are forgotten.
	finding.Severity, finding.Lines, finding.Evidence, finding.Next = Note, nil, nil, ""
	finding.Summary += "; that is usual after docker stop, but the engine has no record of who sent the signal"
	return finding
}

// atRest explains a container that is not working, where nothing is wrong with that.
func atRest(f *Facts) *Finding {
	ago := brief(f.Now.Sub(f.State.FinishedAt))
	var summary string
	switch {
	case f.failing():
		return nil
	case f.stoppedOnPurpose():
		summary = fmt.Sprintf("stopped on purpose %s ago", ago)
	case f.is("exited") && len(f.crashes()) > 0:
		summary = fmt.Sprintf("finished %s ago with exit code 0", ago)
	case f.is("exited"):
		summary = fmt.Sprintf("finished, or was stopped, %s ago with exit code 0", ago)
	case f.is("created"):
		summary = "created but never started"
	case f.is("paused"):
		summary = "paused, so it answers nothing until docker unpause"
	case f.State.Restarts > 0:
		summary = fmt.Sprintf("was restarted %d times by its policy, and has now been up for %s", f.State.Restarts, brief(f.uptime()))
	default:
		return nil
	}
	return &Finding{Severity: Note, Summary: summary}
}
