package files

import (
	"archive/tar"
	"cmp"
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
	"mcpops/backend/output"
)

// The archive of a folder holds everything below it, so a listing reads only so much.
const maxListBytes, maxListTime = 256 << 20, 3 * time.Second

var listHeader = []string{"NAME", "SIZE", "MODE", "OWNER", "MODIFIED"}

func (r reader) list(ctx context.Context, folder string, offset int) (output.Result, error) {
	rows, whole, err := r.listArchive(ctx, folder)
	if err != nil {
		return output.Result{}, err
	}
	var notes []string
	if !whole {
		if rows, whole = r.addNames(ctx, folder, rows); !whole {
			notes = []string{output.Marker("the folder holds too much to list it all without a running ls", "read a path below it")}
		}
	}
	if len(rows) == 0 {
		return output.Text(cmp.Or(strings.Join(notes, ""), "[the folder is empty]")), nil
	}
	if offset >= len(rows) {
		return output.Result{}, fmt.Errorf("offset %d is past the end of %s, which has %d entries", offset, folder, len(rows))
	}
	slices.SortFunc(rows, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	result := output.Table(listHeader, rows[offset:])
	result.Notes, result.Rest = notes, fmt.Sprintf("offset skips entries, of which there are %d", len(rows))
	return result, nil
}

func (r reader) listArchive(ctx context.Context, folder string) (rows [][]string, whole bool, err error) {
	body, err := r.engine.Archive(ctx, r.container.ID, strings.TrimSuffix(folder, "/")+"/.")
	if err != nil {
		return nil, false, err
	}
	defer body.Close()
	late := time.AfterFunc(maxListTime, func() { body.Close() })
	defer late.Stop()
	limited := &io.LimitedReader{R: body, N: maxListBytes}
	archive := tar.NewReader(limited)
	for {
		h, err := archive.Next()
		switch {
		case err == nil:
		case limited.N == 0 || !late.Stop():
			return rows, false, nil
		case errors.Is(err, io.EOF):
			return rows, true, nil
		default:
			return nil, false, fmt.Errorf("listing %s: %w", folder, err)
		}
		if name := path.Clean("/" + h.Name)[1:]; name != "" && !strings.Contains(name, "/") {
			rows = append(rows, entryRow(name, h))
		}
	}
}

func entryRow(name string, h *tar.Header) []string {
	var size string
	switch h.Typeflag {
	case tar.TypeDir:
		name += "/"
	case tar.TypeSymlink:
		name += " -> " + h.Linkname
	case tar.TypeReg:
		size = strconv.FormatInt(h.Size, 10)
	}
	return []string{name, size, fmt.Sprintf("%o", h.Mode&0o7777), fmt.Sprintf("%d:%d", h.Uid, h.Gid), h.ModTime.UTC().Format("2006-01-02 15:04")}
}

// addNames completes a listing with the bare names that ls gives, if the container can run that.
func (r reader) addNames(ctx context.Context, folder string, rows [][]string) ([][]string, bool) {
	out, err := r.engine.Output(ctx, r.container.ID, engine.ExecSpec{Command: []string{"ls", "-1Ap", folder + "/"}, User: "0"})
	if err != nil || out.ExitCode != 0 {
		return rows, false
	}
	listed := map[string]bool{}
	for _, row := range rows {
		name, _, _ := strings.Cut(row[0], " -> ")
		listed[name] = true
	}
	for line := range strings.Lines(out.Stdout) {
		if name := strings.TrimSuffix(line, "\n"); !listed[name] {
			rows = append(rows, []string{name, "", "", "", ""})
		}
	}
	return rows, true
}
