package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"mcpops/backend/engine"
	"mcpops/backend/output"
	"mcpops/backend/php"
	"mcpops/backend/redact"
)

const (
	// sniffBytes is how much of a file decides whether it is text.
	sniffBytes = 8 << 10
	// markerRoom is kept free in the budget for saying how to go on.
	markerRoom = 200
)

var errFull = errors.New("the page is full")

// page masks a file from its start and returns a part of the result, so that no offset can
// land inside a secret.
func (r reader) page(ctx context.Context, name string, info engine.FileInfo, offset int) (output.Result, error) {
	if info.Size == 0 {
		return output.Text("[the file is empty]"), nil
	}
	app := php.Detect(ctx, r.target.Reader, r.container)
	secrets, err := EnvSecrets(ctx, r.engine, r.container.ID, app.Dir, r.container.WorkingDir)
	if err != nil {
		return output.Result{}, err
	}
	r.target.Conceal(secrets...)
	file, body, err := open(ctx, r.engine, r.container.ID, name)
	if err != nil {
		return output.Result{}, err
	}
	defer body.Close()
	content := bufio.NewReaderSize(file, sniffBytes)
	head, _ := content.Peek(sniffBytes) // A short file is no fault, and any other shows again below.
	if bytes.IndexByte(head, 0) >= 0 {
		return output.Textf("[%s is a binary file: %s, %d bytes, %s]", name, http.DetectContentType(head), info.Size, info.Mode), nil
	}
	if first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n")); r.target.Masker() != nil && isKeyHeader(string(first)) {
		return output.Textf("%s\n[%s is a private key]", redact.Mask, name), nil
	}

	w := &window{skip: offset, room: r.target.Budget() - markerRoom}
	masked := r.target.Masker().Writer(w)
	if _, err = io.Copy(masked, content); err == nil {
		err = masked.Close()
	}
	if err != nil && !errors.Is(err, errFull) {
		return output.Result{}, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(w.text) == 0 {
		return output.Result{}, fmt.Errorf("offset %d is past the end of %s, which is at %d", offset, name, offset-w.skip)
	}
	text, used := fit(w.text, w.room, err != nil)
	if err != nil || used < len(w.text) {
		next := offset + used
		text = strings.TrimSuffix(text, "\n") + "\n" + output.Marker(fmt.Sprintf("%d more bytes", max(info.Size-int64(next), 1)), fmt.Sprintf("go on with offset=%d", next))
	}
	return output.Text(text), nil
}

func isKeyHeader(line string) bool {
	return strings.HasPrefix(line, "-----BEGIN") && strings.Contains(line, "PRIVATE KEY") || strings.HasPrefix(line, "PuTTY-User-Key-File")
}

// fit returns the text to show and how many bytes of the data that is. Where there is more, it ends with a line if it can.
func fit(data []byte, room int, more bool) (text string, used int) {
	// A byte that is not UTF-8 is shown as a character of three.
	for size := 0; used < len(data); {
		char, n := utf8.DecodeRune(data[used:])
		if size += utf8.RuneLen(char); size > room || more && !utf8.FullRune(data[used:]) {
			more = true
			break
		}
		used += n
	}
	if end := bytes.LastIndexByte(data[:used], '\n'); more && end > used/2 {
		used = end + 1
	}
	// In a file a lone CR ends a line. Left alone it would be read as a progress bar, and hide that line.
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data[:used])), used
}

// window keeps one stretch of what is written to it.
type window struct {
	skip, room int
	text       []byte
}

func (w *window) Write(p []byte) (int, error) {
	skipped := min(w.skip, len(p))
	w.skip -= skipped
	kept := min(w.room-len(w.text), len(p)-skipped)
	w.text = append(w.text, p[skipped:skipped+kept]...)
	if skipped+kept < len(p) {
		return skipped + kept, errFull
	}
	return len(p), nil
}
