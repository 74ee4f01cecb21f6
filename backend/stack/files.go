package stack

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/config"
	"mcpops/backend/engine"
)

// useRecordedFiles takes the files that the project's newest container was made from.
func (j *job) useRecordedFiles() (err error) {
	if len(j.existing) == 0 {
		return errors.New("the project has no containers left; give file")
	}
	labels := slices.MaxFunc(j.existing, func(a, b *engine.Container) int { return a.Created.Compare(b.Created) }).Labels
	folder, files := labels[compose.FolderLabel], splitList(labels[compose.FilesLabel])
	// A label can say anything, so it cannot widen the folder.
	if len(files) == 0 || !filepath.IsAbs(folder) || filepath.Dir(files[0]) != folder {
		return errors.New("the project's containers name no Compose file in its folder; give file")
	}
	if _, err := os.Stat(files[0]); err != nil {
		return fmt.Errorf("the project came from %s, which is not on the user's machine; give file", files[0])
	}
	j.source, err = openFolder(j.target, folder)
	j.source.files, j.source.envFiles = files, splitList(labels[compose.EnvFilesLabel])
	return err
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// useNamedFiles takes the request's file or, for a folder, the files that `docker compose` would take there.
func (j *job) useNamedFiles(ctx context.Context) error {
	// An assistant is not told where the user's home is.
	path, err := config.Empty().Resolve(j.File)
	if err != nil || !filepath.IsAbs(path) {
		return errors.New("file must be an absolute path on the user's machine, or start with ~/")
	}
	path = filepath.Clean(path)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %.300s on the user's machine; file is never a path on the host", path)
	} else if err != nil {
		return err
	}
	if !info.IsDir() {
		j.source, err = openFolder(j.target, filepath.Dir(path))
		j.source.files = []string{path}
		return err
	}
	if j.source, err = openFolder(j.target, path); err != nil {
		return err
	}
	if j.source.files, err = j.listedFiles(ctx); err == nil && len(j.source.files) == 0 {
		j.source.files, err = defaultFiles(path)
	}
	return err
}

// defaultFiles returns a folder's Compose file and its override file. Each list of names is in Compose's order.
func defaultFiles(folder string) ([]string, error) {
	first := func(names ...string) []string {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
				return []string{filepath.Join(folder, name)}
			}
		}
		return nil
	}
	files := first("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
	if files == nil {
		return nil, fmt.Errorf("%s has no compose.yaml", folder)
	}
	return append(files, first("compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml")...), nil
}

// listedFiles returns the files of COMPOSE_FILE in the folder's .env, if it is set there. Compose cannot be left
// to follow that itself, as files are checked before it reads them, so it is asked only for the value.
func (j *job) listedFiles(ctx context.Context) (files []string, _ error) {
	folder := j.source.folder
	env, err := j.source.readVariables(j.target, filepath.Join(folder, ".env"))
	if err != nil || !bytes.Contains(env, []byte("COMPOSE_FILE")) {
		return nil, err
	}
	cmd := j.configCommand(ctx, []string{"--file", "-"}, nil)
	cmd.Stdin = strings.NewReader(`{"name": "none", "services": {}, "x-files": "${COMPOSE_FILE-}", "x-separator": "${COMPOSE_PATH_SEPARATOR-}"}`)
	text, _, err := capture(cmd, j.target.Masker())
	if err != nil {
		return nil, err
	}
	var answer struct {
		Files     string `json:"x-files"`
		Separator string `json:"x-separator"`
	}
	if err := json.Unmarshal(text, &answer); err != nil || answer.Files == "" {
		return nil, err
	}
	for file := range strings.SplitSeq(answer.Files, cmp.Or(answer.Separator, string(os.PathListSeparator))) {
		if !filepath.IsAbs(file) {
			file = filepath.Join(folder, file)
		}
		files = append(files, filepath.Clean(file))
	}
	// Compose takes the folder of the first file for the project's.
	if filepath.Dir(files[0]) != folder {
		return nil, fmt.Errorf("COMPOSE_FILE in the folder's .env starts with %s, which is in another folder; give that file", files[0])
	}
	return files, nil
}
