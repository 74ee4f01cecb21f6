package engine

import (
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

func TestOnlyAnExitThatNobodyAskedForIsACrash(t *testing.T) {
	for _, c := range []struct {
		stopSignal, actions string
		crashed             bool
	}{
		{"", "start die", true},
		{"", "start kill=15 die", false},
		{"", "kill=2 die", false},
		{"", "start kill=1 die", true},
		{"", "start kill=6 die", true},
		{"", "start kill=28 die", true},
		{"SIGWINCH", "start kill=28 die", false},
		{"SIGWINCH", "start kill=9 die", false},
		{"usr1", "start kill=10 die", false},
		{"10", "start kill=10 die", false},
		{"SIGRTMIN+3", "start kill=37 die", false},
		{"RTMAX-1", "start kill=63 die", false},
		{"", "start kill=15 wait die", true},
		{"", "start kill=15 wait die stop", false},
		{"", "start kill=15 die stop start die", true},
	} {
		var history []Event
		now := time.Unix(1, 0)
		for action := range strings.FieldsSeq(c.actions) {
			if action == "wait" {
				now = now.Add(2 * LongestStop)
			}
			action, signal, _ := strings.Cut(action, "=")
			history = append(history, Event{Time: now, Action: action, Attributes: map[string]string{"signal": signal}})
		}
		runs := RunsOf(&Container{StopSignal: parseSignal(c.stopSignal)}, history)
		assert.Check(t, runs.Last().Crashed() == c.crashed, "%+v", c)
	}
}
