package stack

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"mcpops/backend/output"
	"mcpops/backend/plain"
	"mcpops/backend/redact"
)

const (
	keptLines, keptLineBytes = 25, 400
	maxModelBytes            = 16 << 20
)

var errNoCompose = errors.New("the user's machine lacks the docker command or its Compose plugin; " +
	"they can install it from https://docs.docker.com/compose/install/ and check with: docker compose version")

// run runs Compose, and shows each masked line of its messages to see. An error has the last of them.
func run(cmd *exec.Cmd, masker *redact.Masker, see func(line string)) error {
	messages, w := io.Pipe()
	cmd.Stderr = w
	if cmd.Stdout == nil {
		cmd.Stdout = w
	}
	ended := make(chan error, 1)
	go func() {
		ended <- runTied(cmd)
		w.Close()
	}()
	var last []string
	lines, masked := bufio.NewScanner(messages), masker.Lines()
	lines.Buffer(nil, maxFileBytes)
	for lines.Scan() {
		line := output.Head(strings.TrimSpace(string(masked.Mask([]byte(plain.Line(lines.Text()))))), keptLineBytes)
		if line != "" {
			see(line)
			last = append(last[max(0, len(last)-keptLines+1):], line)
		}
	}
	_, _ = io.Copy(io.Discard, messages) // What follows an endless line.
	err, said := <-ended, strings.Join(last, "\n")
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound), strings.Contains(said, "unknown flag: --project-"), strings.Contains(said, "'compose' is not a docker command"):
		return errNoCompose
	}
	return fmt.Errorf("compose failed (%w):\n%s", err, said)
}

// capture runs `compose config`, and returns the model's text and the variables that had no value.
func capture(cmd *exec.Cmd, masker *redact.Masker) (text []byte, unset []string, err error) {
	var model modelBuffer
	cmd.Stdout = &model
	warning := regexp.MustCompile(`(\w+)\\?" variable is not set`)
	err = run(cmd, masker, func(line string) {
		if match := warning.FindStringSubmatch(line); match != nil && !slices.Contains(unset, match[1]) {
			unset = append(unset, match[1])
		}
	})
	// The command's own error is then only that its pipe broke.
	if model.err != nil {
		err = model.err
	}
	return model.data, unset, err
}

// modelBuffer fails once it is given more than a model may be.
type modelBuffer struct {
	data []byte
	err  error
}

func (b *modelBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxModelBytes {
		b.err = fmt.Errorf("the project is over %d MB once resolved; give services", maxModelBytes>>20)
		return 0, b.err
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
