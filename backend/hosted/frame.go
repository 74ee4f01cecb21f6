package hosted

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const (
	// maxMessageBytes bounds a hosted server's result, as JSON.
	maxMessageBytes = 8 << 20
	maxOutlineBytes = 4 << 10
)

// frame collects one message. Past the limit it keeps only the outline, such as {"result":{},"id":7},
// so that the one call can be failed wherever in the message its id comes.
type frame struct {
	data     []byte
	tooLarge bool

	depth             int
	inString, escaped bool
}

func (f *frame) Write(p []byte) (int, error) {
	if !f.tooLarge && len(f.data)+len(p) <= maxMessageBytes {
		f.data = append(f.data, p...)
		return len(p), nil
	}
	if !f.tooLarge {
		head := f.data
		f.data, f.tooLarge = nil, true
		f.outline(head)
	}
	f.outline(p)
	return len(p), nil
}

func (f *frame) outline(p []byte) {
	for _, c := range p {
		before := f.depth
		switch {
		case f.escaped:
			f.escaped = false
		case f.inString:
			f.escaped, f.inString = c == '\\', c != '"'
		case c == '"':
			f.inString = true
		case c == '{' || c == '[':
			f.depth++
		case c == '}' || c == ']':
			f.depth--
		}
		if min(before, f.depth) <= 1 && len(f.data) < maxOutlineBytes {
			f.data = append(f.data, c)
		}
	}
}

// readLine returns the next line without its end, or what there was of it when the stream failed.
func readLine(r *bufio.Reader) (line frame, err error) {
	for {
		part, err := r.ReadSlice('\n')
		_, _ = line.Write(part)
		if !errors.Is(err, bufio.ErrBufferFull) {
			line.data = bytes.TrimRight(line.data, "\r\n")
			return line, err
		}
	}
}

// readEvents reads server-sent events until the stream ends.
func readEvents(stream io.Reader, each func(event string, data frame)) {
	var (
		r     = bufio.NewReader(stream)
		event string
		data  frame
	)
	for {
		line, err := readLine(r)
		if err != nil {
			return
		}
		field, value, _ := bytes.Cut(bytes.TrimPrefix(line.data, []byte("\ufeff")), []byte(":"))
		switch {
		case len(line.data) == 0:
			if data.data = bytes.TrimSpace(data.data); len(data.data) > 0 {
				each(event, data)
			}
			event, data = "", frame{}
		case string(field) == "event":
			event = string(bytes.TrimSpace(value))
		case string(field) == "data":
			// In JSON a space does for a line's end, and keeps the message on one line.
			_, _ = data.Write(append(value, ' '))
			data.tooLarge = data.tooLarge || line.tooLarge
		}
	}
}
