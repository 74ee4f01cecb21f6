package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/redact"
)

// wrapperName starts what the shell says when it cannot become the program.
const wrapperName = "mcpops-exec"

// Program is one command to run outside any session.
type Program struct {
	Options
	Argv    []string
	Stdin   string
	Timeout time.Duration
}

// Run runs a program to its end. It needs no shell, but only with one can it stop a program that overruns.
func Run(ctx context.Context, call *gate.Call, host string, prog Program) (*Result, error) {
	call.Conceal(slices.Concat(redact.Secrets(prog.Env, prog.Argv, nil), commandSecrets(strings.Join(prog.Argv, "\n")))...)
	if len(prog.Argv) == 0 || prog.Argv[0] == "" || prog.Argv[0][0] == '-' {
		return nil, errors.New(`command must start with a program, as in ["php","-v"]`)
	}
	if slices.ContainsFunc(prog.Argv, func(arg string) bool { return len(arg) > maxVariable || strings.ContainsRune(arg, 0) }) {
		return nil, fmt.Errorf("an item of command is at most %d KB, with no NUL; use stdin for data", maxVariable>>10)
	}
	t, err := call.Open(host)
	if err != nil {
		return nil, err
	}
	p, err := locate(ctx, t, prog.Options)
	if err != nil {
		return nil, err
	}
	e, err := t.PermitWith("run a program in", p.describe(prog.describe()), p.pass.Container)
	if err != nil {
		return nil, err
	}
	ctx, stop := t.Reader.Watch(ctx)
	defer stop()
	process, dog, err := prog.start(ctx, e, p)
	if err != nil {
		return nil, err
	}
	text := ends{limit: call.Budget()}
	r := &Result{Host: t.Host.Name, Container: p.pass.Container.Name, User: p.userName(), WorkingDir: p.dir}
	if err := prog.follow(ctx, process, dog, &filter{masked: call.Masker().Writer(&text)}, r); err != nil {
		return nil, err
	}
	if r.ExitCode != nil && *r.ExitCode != 0 {
		if err := prog.notStarted(r.Container, *r.ExitCode, string(text.head)); err != nil {
			return nil, err
		}
	}
	r.fill(call, text)
	return r, nil
}

func (prog Program) describe() string {
	words := slices.Clone(prog.Argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	if prog.Stdin != "" {
		words = append(words, "\nwith this input:\n"+prog.Stdin)
	}
	return strings.Join(words, " ")
}

// start returns no watchdog in a container that has no shell.
func (prog Program) start(ctx context.Context, e *engine.Engine, p *place) (process *engine.Process, dog *watchdog, err error) {
	spec := p.spec()
	spec.Command, spec.Stdin = prog.Argv, prog.Stdin != ""
	if p.shell != "" {
		tag, home := newTag(), "keep"
		if p.isPHP {
			home = p.home()
		}
		// The watchdog comes first: nothing may run that could not be stopped.
		if dog, err = startWatchdog(ctx, e, p, tag); err != nil {
			return nil, nil, err
		}
		spec = scripted(spec, p.shell, wrapperName, programScript, append([]string{tag, strconv.Itoa(dog.pid), home}, prog.Argv...)...)
	}
	if process, err = e.Exec(ctx, p.pass.Container.ID, spec); err != nil && dog != nil {
		go dog.finish()
	}
	return process, dog, err
}

// follow passes on the output until the program ends or has had its time, and puts which it was in r.
func (prog Program) follow(ctx context.Context, process *engine.Process, dog *watchdog, out *filter, r *Result) error {
	copied := make(chan struct{})
	var copyErr error
	go func() {
		defer close(copied)
		copyErr = process.Copy(out, out)
		out.close()
	}()
	defer func() {
		process.Close()
		<-copied
	}()
	if prog.Stdin != "" {
		go func() {
			// A program need not read its input.
			_, _ = io.WriteString(process, prog.Stdin)
			_ = process.CloseWrite()
		}()
	}
	var err error
	select {
	case <-copied:
		var code int
		if code, err = process.ExitCode(ctx); err == nil {
			r.ExitCode = &code
			// A cut can look like the end of the output, but it also ends the watchdog, which stops the program.
			if dog != nil && !dog.leave() || copyErr != nil {
				r.Note = "The connection was cut, or the container's processes were killed: the program may not have finished, and output may be missing."
			}
			return nil
		}
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-time.After(prog.Timeout):
	}
	const unstoppable = "it may still be running, as nothing can stop it in a container with no shell but docker_restart"
	switch {
	case err != nil && dog == nil:
		return fmt.Errorf("%w; %s", err, unstoppable)
	case err != nil:
		// Its input ends with the connection, which is all the order that it needs, if the host hears of that.
		dog.process.Close()
		if !errors.Is(err, context.Canceled) {
			go dog.finishAfresh(ctx)
		}
		return fmt.Errorf("%w; the program is stopped as soon as the host notices", err)
	case dog == nil:
		r.Running, r.Note = true, "Timed out; "+unstoppable+"."
	case dog.finish():
		r.Note = "Timed out, and was stopped with all that it started. Raise timeoutMs, or use a session."
	default:
		go dog.finishAfresh(ctx)
		r.Running, r.Note = true, "Timed out, and could not be stopped: it may still be running."
	}
	return nil
}

// notStarted returns an error if what was written is not the program's, but the reason why it did not start.
func (prog Program) notStarted(container string, code int, said string) error {
	name := prog.Argv[0]
	byWrapper := strings.HasPrefix(said, wrapperName+":") && (code == 126 || code == 127)
	switch {
	case !byWrapper && !strings.HasPrefix(said, "OCI runtime exec failed") && !strings.HasPrefix(said, "unable to find user "):
		return nil
	case strings.Contains(strings.ToLower(said), "permission denied") && (byWrapper || isMissingProgram(said)):
		return fmt.Errorf("%.100q in %s is not executable for this user", name, container)
	case (!byWrapper || code != 127) && !isMissingProgram(said):
		return fmt.Errorf("cannot start %.100q in %s: %s", path.Base(name), container, startFailure(said))
	case strings.ContainsAny(name, " \t\n|;"):
		return fmt.Errorf(`%s has no program %.100q: command is a list with one item to each argument, such as ["ls","-l"] or ["sh","-c","ls | wc"]`, container, name)
	}
	return fmt.Errorf("%s has no program %.100q; check the name, or give its full path", container, name)
}
