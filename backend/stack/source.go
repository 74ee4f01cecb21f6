package stack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"mcpops/backend/deploy"
	"mcpops/backend/gate"
	"mcpops/backend/policy"
	"mcpops/backend/redact"
)

const maxFileBytes = 4 << 20

// source is a project's files on this machine. Compose may read only what is in its folder.
type source struct {
	folder          string
	files, envFiles []string
	// root is the folder, free of links.
	root string
	// template is filled by its scan.
	template template
}

// openFolder returns a source with no files yet.
func openFolder(t *gate.Target, folder string) (source, error) {
	root, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return source{}, err
	}
	return source{folder: folder, root: root}, deploy.CheckPrivate(t, root)
}

// check refuses files that would have Compose read outside the folder, before it reads any.
func (s *source) check(t *gate.Target) error {
	scan := s.newScan()
	for _, file := range s.files {
		if ext := filepath.Ext(file); ext != ".yaml" && ext != ".yml" {
			return fmt.Errorf("%s is not a .yaml or .yml file", file)
		}
		if err := scan.file(file, []string{s.folder}); err != nil {
			return err
		}
	}
	for _, file := range slices.Concat(s.envFiles, scan.envFiles) {
		data, err := s.readVariables(t, file)
		if err != nil {
			return err
		}
		items := envEntries(data)
		for _, service := range scan.readers[file] {
			for _, item := range items {
				s.template.addEntry(service, "environment", item)
			}
		}
		if slices.Contains(s.envFiles, file) || len(s.envFiles) == 0 && file == filepath.Join(s.folder, ".env") {
			s.template.define(items)
		}
	}
	return nil
}

// readVariables has a file's secrets masked from now on: once interpolated, they lose the names that give them away.
func (s *source) readVariables(t *gate.Target, path string) ([]byte, error) {
	data, err := s.read(path)
	// Compose also takes NAME: value.
	assignments := regexp.MustCompile(`(?m)^([^=:\n]+):`).ReplaceAll(data, []byte("$1="))
	t.Conceal(withEscapes(slices.Concat(redact.InEnvFile(data), redact.InEnvFile(assignments)))...)
	return data, err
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
