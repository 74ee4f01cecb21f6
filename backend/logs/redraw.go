package logs

import (
	"bytes"
	"fmt"

	"mcpops/backend/plain"
)

// maxStates is how many matching states of one line are shown.
const maxStates = 3

// lastState cleans and masks a line that is not plain text. A carriage return
// starts the line anew: the states before the last are left in s.overwritten.
func (s *Scanner) lastState(st *stream, text []byte) []byte {
	last := 0
	for state := range bytes.SplitSeq(text, []byte{'\r'}) {
		if s.clean = plain.Append(s.clean[:0], state); len(s.clean) > 0 {
			last = len(s.overwritten)
			s.overwritten = append(append(s.overwritten, st.lines.Mask(s.clean)...), '\n')
		}
	}
	if len(s.overwritten) == 0 {
		return st.lines.Mask(nil)
	}
	text = s.overwritten[last : len(s.overwritten)-1]
	s.overwritten = s.overwritten[:last]
	return text
}

// matchLine reports whether any state of a line matches. If an overwritten one
// does, the text of the line becomes the last states that match.
func (p *Pattern) matchLine(line *Line) bool {
	match := p.Match(line.Text)
	if len(line.Overwritten) == 0 {
		return match
	}
	var states [][]byte
	for state := range bytes.Lines(line.Overwritten) {
		if state = state[:len(state)-1]; p.Match(state) {
			states = append(states, state)
		}
	}
	if len(states) == 0 {
		return match
	}
	if match {
		states = append(states, line.Text)
	}
	var note []byte
	if more := len(states) - maxStates; more > 0 {
		note, states = fmt.Appendf(nil, "[%d earlier states match] ", more), states[more:]
	}
	line.Text = fmt.Appendf(note, "%s", bytes.Join(states, []byte(" [CR] ")))
	return true
}
