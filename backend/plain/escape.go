package plain

const (
	bel = 0x07
	esc = 0x1b

	// The C1 controls, each of which is also written ESC and itself less 0x40.
	dcs = 0x90
	sos = 0x98
	csi = 0x9b
	st  = 0x9c
	osc = 0x9d
	pm  = 0x9e
	apc = 0x9f
)

// sequenceLen returns how many bytes of rest belong to the sequence that the
// control character r opens (ECMA-48). None reaches past its line, so that a
// stray ESC cannot hide what follows.
func sequenceLen(r rune, rest []byte) int {
	switch r {
	case esc:
		if len(rest) > 0 && rest[0] >= '@' && rest[0] <= '_' {
			return 1 + sequenceLen(rune(rest[0])+0x40, rest[1:])
		}
		return throughFinal(rest, '/')
	case csi:
		return throughFinal(rest, '?')
	case dcs, sos, osc, pm, apc:
		return stringLen(rest)
	}
	return 0
}

// throughFinal spans parameter bytes up to lastParam, and one final byte.
func throughFinal(b []byte, lastParam byte) int {
	i := 0
	for i < len(b) && b[i] >= ' ' && b[i] <= lastParam {
		i++
	}
	if i < len(b) && b[i] > lastParam && b[i] <= '~' {
		i++
	}
	return i
}

// stringLen spans a control string up to its terminator, itself a control.
func stringLen(b []byte) int {
	for i, c := range b {
		if c == bel || c == esc || c == '\n' || c == 0xc2 && i+1 < len(b) && b[i+1] == st {
			return i
		}
	}
	return len(b)
}
