package stack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/deploy"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/policy"
	"mcpops/backend/redact"
)

const (
	filesLabel    = compose.ProjectLabel + ".config_files"
	folderLabel   = compose.ProjectLabel + ".working_dir"
	envFilesLabel = compose.ProjectLabel + ".environment_file"

	maxFileBytes = 4 << 20
)

// source is a project's files on this machine. Compose may read only what is in its folder.
type source struct {
	folder          string
	files, envFiles []string
	// root is the folder, free of links.
	root string
}

// named takes a file, or a folder in which it finds the files as Compose does.
func named(file string) (source, error) {
	if !filepath.IsAbs(file) {
		return source{}, errors.New("file must be an absolute path on the user's machine")
	}
	file = filepath.Clean(file)
	if info, err := os.Stat(file); err != nil || !info.IsDir() {
		return source{folder: filepath.Dir(file), files: []string{file}}, err
	}
	s := source{folder: file}
	for _, kind := range []string{"", ".override"} {
		for _, pattern := range []string{"compose%s.yaml", "compose%s.yml", "docker-compose%s.yml", "docker-compose%s.yaml"} {
			path := filepath.Join(file, fmt.Sprintf(pattern, kind))
			if _, err := os.Stat(path); err == nil {
				s.files = append(s.files, path)
				break
			}
		}
		if len(s.files) == 0 {
			return s, fmt.Errorf("%s has no compose.yaml", file)
		}
	}
	return s, nil
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// recorded returns the files that the project's newest container was made from.
func recorded(members []*engine.Container) (source, error) {
	if len(members) == 0 {
		return source{}, errors.New("the project has no containers left; give file")
	}
	labels := slices.MaxFunc(members, func(a, b *engine.Container) int { return a.Created.Compare(b.Created) }).Labels
	s := source{folder: labels[folderLabel], files: splitList(labels[filesLabel]), envFiles: splitList(labels[envFilesLabel])}
	// A label can say anything, so it cannot widen the folder.
	if len(s.files) == 0 || !filepath.IsAbs(s.folder) || filepath.Dir(s.files[0]) != s.folder {
		return s, errors.New("the project's containers name no Compose file in its folder; give file")
	}
	if _, err := os.Stat(s.files[0]); err != nil {
		return s, fmt.Errorf("the project came from %s, which is not on the user's machine; give file", s.files[0])
	}
	return s, nil
}

// check refuses files that would have Compose read outside the folder, before it reads any.
func (s *source) check(t *gate.Target) (err error) {
	if s.root, err = filepath.EvalSymlinks(s.folder); err != nil {
		return err
	}
	if err := deploy.CheckPrivate(t, s.root); err != nil {
		return err
	}
	scan := &scan{source: s, seen: map[string]bool{}}
	for _, file := range s.files {
		if ext := filepath.Ext(file); ext != ".yaml" && ext != ".yml" {
			return fmt.Errorf("%s is not a .yaml or .yml file", file)
		}
		if err := scan.file(file, []string{s.folder}); err != nil {
			return err
		}
	}
	// A secret that is interpolated somewhere loses the name that gives it away.
	for _, file := range slices.Concat(s.envFiles, scan.envFiles) {
		data, err := s.read(file)
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(data)) {
			name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
			value, _, _ = strings.Cut(value, " #")
			t.Conceal(redact.Secrets([]string{strings.TrimSpace(name) + "=" + strings.Trim(value, `"' `)}, nil, nil)...)
		}
	}
	return nil
}

// holds refuses a path that leads out of the folder. One that leads nowhere has nothing to read.
func (s *source) holds(path string) error {
	if !filepath.IsAbs(path) {
		return policy.Refuse("%.200q is not in the project's folder", path)
	}
	// Compose drops .. from some paths as text, and leaves others to the system.
	for _, spelling := range []string{path, filepath.Clean(path)} {
		resolved, err := filepath.EvalSymlinks(spelling)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if !policy.Folder(filepath.ToSlash(s.root)).Holds(filepath.ToSlash(resolved)) {
			return policy.Refuse("%s leads outside the project's folder, %s, and Compose may read nothing else; the user can move it there", path, s.folder)
		}
	}
	return nil
}

// read returns nothing for a file that is missing, which is for Compose to mind or not.
func (s *source) read(path string) ([]byte, error) {
	if err := s.holds(path); err != nil {
		return nil, err
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.IsDir():
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s must be a plain file of at most %d MB", path, maxFileBytes>>20)
	}
	return os.ReadFile(path)
}
