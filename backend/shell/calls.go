package shell

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/redact"
)

// maxCommand bounds a command, which a shell reads a byte at a time.
const maxCommand = 1 << 20

// Open starts a session.
func (m *Manager) Open(ctx context.Context, call *gate.Call, host string, o Options) (Info, error) {
	call.Conceal(redact.Secrets(o.Env, nil, nil)...)
	t, err := call.OpenForSession(host)
	if err != nil {
		return Info{}, err
	}
	release, err := m.reserve()
	if err != nil {
		return Info{}, err
	}
	defer release()
	p, err := locate(ctx, t, o)
	if err != nil {
		return Info{}, err
	}
	c := p.pass.Container
	if p.shell == "" {
		return Info{}, fmt.Errorf("%s has no shell; docker_exec and docker_read_file need none", c.Name)
	}
	e, err := t.PermitWith("open a shell in", p.describe(p.shell), c)
	if err != nil {
		return Info{}, err
	}
	s := &session{
		id: strings.ToLower(rand.Text()[:10]), tag: newTag(), place: p, engine: e, redacts: call.Masker() != nil,
		ended: make(chan struct{}), swept: make(chan struct{}),
		masker: redact.New(), envRead: time.Now(), unread: ends{limit: call.Budget()},
	}
	s.learn(p.secrets)
	s.refilter()
	s.info = Info{
		ID: s.id, Host: t.Host.Name, Container: c.Name, ContainerID: engine.ShortID(c.ID), Client: brief(call.Client(), s.masker),
		Shell: p.shell, User: p.userName(), WorkingDir: p.dir, CreatedAt: now(), LastUsedAt: usedNow(),
	}
	if err := s.start(ctx); err != nil {
		return Info{}, err
	}
	m.add(s)
	info, _ := s.describe()
	return info, nil
}

// resume returns an open session and its host, if the policy still allows it.
func (m *Manager) resume(ctx context.Context, call *gate.Call, id string) (*session, *gate.Target, error) {
	s := m.find(id)
	if s == nil {
		return nil, nil, fmt.Errorf("no session %.60q; list_sessions shows the open ones", id)
	}
	s.mu.Lock()
	call.Conceal(s.secrets...)
	err := s.endedError()
	s.mu.Unlock()
	if err != nil {
		// The answer is a refusal whether or not the shell was closed before this call came.
		if refusal := gate.Revoked(call.Policy(), s.place.pass); refusal != nil {
			err = fmt.Errorf("session %s has ended, as the policy no longer allows it; %w", s.id, refusal)
		}
		return nil, nil, err
	}
	t, err := call.Resume(ctx, s.place.pass)
	if err == nil {
		err = s.checkAfterSilence(ctx)
	}
	return s, t, err
}

// Exec runs a command in a session, and waits for it no longer than timeout.
func (m *Manager) Exec(ctx context.Context, call *gate.Call, id, text string, tty bool, timeout time.Duration) (*Result, error) {
	secrets := commandSecrets(text)
	call.Conceal(secrets...)
	switch {
	case strings.ContainsRune(text, 0):
		return nil, errors.New(`a command cannot hold a NUL; write it as printf '\0'`)
	case len(text) > maxCommand || tty && len(text) > maxVariable:
		return nil, fmt.Errorf("a command is at most %d KB, or %d KB with tty; send it in parts", maxCommand>>10, maxVariable>>10)
	}
	s, t, err := m.resume(ctx, call, id)
	if err != nil {
		return nil, err
	}
	if err := s.awaitInterrupt(ctx); err != nil {
		return nil, err
	}
	e, err := t.PermitWith("run a command in", text, s.place.pass.Container)
	if err != nil {
		return nil, err
	}
	ctx, stop := t.Reader.Watch(ctx)
	defer stop()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	c, previous, err := s.begin(text, tty, secrets, call.Budget())
	if err != nil {
		return nil, err
	}
	if err := s.launch(ctx, e, c, previous); err != nil {
		return nil, err
	}
	if err := s.wait(ctx, c, timeout); err != nil {
		return nil, err
	}
	return s.result(call, c, previous)
}

// Continue waits for a session's latest command, after typing input to it or interrupting it.
func (m *Manager) Continue(ctx context.Context, call *gate.Call, id, input string, interrupt bool, timeout time.Duration) (*Result, error) {
	secrets := commandSecrets(input)
	call.Conceal(secrets...)
	s, t, err := m.resume(ctx, call, id)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	c := s.command
	typable := c.running() && c.terminal != nil
	if typable && input != "" && c.asksForSecret() {
		secrets = append(secrets, input)
		call.Conceal(input)
	}
	s.info.LastUsedAt = usedNow()
	s.mu.Unlock()
	switch {
	case c == nil:
		return nil, fmt.Errorf("session %s has run nothing yet; session_exec starts a command", id)
	case input != "" && interrupt:
		return nil, errors.New("give input or interrupt, not both")
	case input != "" && !c.running():
		return nil, errors.New("the command has ended, so the input was not sent; session_continue without input gives its result")
	case input != "" && !typable:
		return nil, errors.New("only a command that was started with tty takes input; interrupt this one, and run it again with tty")
	case input != "":
		if _, err := t.PermitWith("type into a command in", input, s.place.pass.Container); err != nil {
			return nil, err
		}
		if err := s.press(c, input, secrets); err != nil {
			return nil, err
		}
	case interrupt:
		s.interrupt(c, "")
	}
	ctx, stop := t.Reader.Watch(ctx)
	defer stop()
	if err := s.wait(ctx, c, timeout); err != nil {
		return nil, err
	}
	if interrupt && !c.running() {
		_ = s.awaitInterrupt(ctx) // The shell can be back before the last of the command's processes has gone.
	}
	return s.result(call, c, nil)
}

// wait returns when there is something to tell. A cancelled call interrupts the command; a silent host does not.
func (s *session) wait(ctx context.Context, c *command, timeout time.Duration) error {
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()
	var look <-chan time.Time
	if c.tty {
		look = time.Tick(promptPause / 4)
	}
	for {
		select {
		case <-c.done:
		case <-s.ended:
		case <-deadline.C:
		case <-look:
			if !s.atPrompt(c) {
				continue
			}
		case <-ctx.Done():
			if silence, ok := errors.AsType[*engine.LinkError](context.Cause(ctx)); ok {
				return fmt.Errorf("%w. The command may still be running; session_continue waits for it", silence)
			}
			s.interrupt(c, "Interrupted, as its call was cancelled.")
			return ctx.Err()
		}
		return nil
	}
}

// result hands over what a command has written since the last result.
func (s *session) result(call *gate.Call, c, previous *command) (*Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call.Conceal(s.secrets...)
	r := &Result{SessionID: s.id, Host: s.info.Host, Command: brief(c.text, call.Masker()), ExitCode: c.exitCode, Note: c.note}
	if previous != nil && !previous.told {
		r.Previous = &Result{
			Command: brief(previous.text, call.Masker()), ExitCode: previous.exitCode, Note: previous.note,
			Output: previous.output.fit(call.Budget()/8, call.Masker()),
		}
	}
	switch {
	case !c.running():
		c.told = true
		r.fill(call, c.output.take())
	case s.reason != "":
		const lastWords = 600
		err := s.endedError()
		if text := s.unread.take(); text.total > 0 {
			err = fmt.Errorf("%w. The command had not finished; it wrote:\n%s", err, text.fit(lastWords, call.Masker()))
		}
		return nil, err
	default:
		s.filter.flush()
		r.Running = true
		r.fill(call, s.unread.take())
	}
	return r, nil
}
