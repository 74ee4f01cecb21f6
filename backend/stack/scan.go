package stack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcpops/backend/policy"
)

const maxScanned = 500

// scan follows what Compose reads while it resolves a model, of which the model shows no trace.
type scan struct {
	*source
	seen map[string]bool
	// envFiles are the files of variables that it has come across.
	envFiles []string
	// readers has the services whose env_file each may be.
	readers map[string][]string
}

func (s *source) newScan() *scan {
	s.template = template{texts: map[setting]string{}, bases: map[string][]string{}, defined: map[string]definition{}}
	s.template.define(s.environment())
	return &scan{source: s, seen: map[string]bool{}, readers: map[string][]string{}}
}

// references is the paths in an include, extends, env_file or label_file, in any of their forms.
type references struct{ paths, envFiles, folders []string }

func (r *references) UnmarshalYAML(node *yaml.Node) error {
	switch node.Kind {
	case yaml.SequenceNode:
		var items []references
		err := node.Decode(&items)
		for _, item := range items {
			r.paths, r.envFiles, r.folders = append(r.paths, item.paths...), append(r.envFiles, item.envFiles...), append(r.folders, item.folders...)
		}
		return err
	case yaml.MappingNode:
		var long struct {
			Path, File references
			EnvFile    references `yaml:"env_file"`
			Folder     references `yaml:"project_directory"`
		}
		err := node.Decode(&long)
		r.paths, r.envFiles, r.folders = slices.Concat(long.Path.paths, long.File.paths), long.EnvFile.paths, long.Folder.paths
		return err
	default:
		r.paths = make([]string, 1)
		return node.Decode(&r.paths[0])
	}
}

type serviceReferences struct {
	Extends   references
	EnvFile   references `yaml:"env_file"`
	LabelFile references `yaml:"label_file"`

	keys map[string]yaml.Node
}

func (s *serviceReferences) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode { // as in "web: !reset null"
		return nil
	}
	type plain serviceReferences
	return cmp.Or(node.Decode((*plain)(s)), node.Decode(&s.keys))
}

// file checks a Compose file. Where a relative path starts varies with how the file was reached
// and with Compose's version, so it is tried from every folder on the way there.
func (s *scan) file(path string, bases []string) error {
	bases = slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(bases), filepath.Dir(path)))))
	if first, err := s.visit(path, bases...); !first || err != nil {
		return err
	}
	data, err := s.read(path)
	if err != nil {
		return err
	}
	if err := s.variables([]string{".env"}, bases); err != nil {
		return err
	}
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc struct {
			Include  []references
			Services map[string]serviceReferences

			Volumes, Secrets, Configs yaml.Node
		}
		if err := decode(documents, &doc); errors.Is(err, io.EOF) {
			return nil
		} else if _, mistyped := errors.AsType[*yaml.TypeError](err); mistyped {
			// That error would quote the file.
			return fmt.Errorf("%s is not a Compose file: check include and services, and that no key is given twice", path)
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for _, include := range doc.Include {
			if err := s.follow(include, bases); err != nil {
				return err
			}
		}
		s.template.volumes += flatten(doc.Volumes) + flatten(doc.Secrets) + flatten(doc.Configs)
		for name, service := range doc.Services {
			if err := s.service(name, service, bases); err != nil {
				return err
			}
		}
	}
}

func (s *scan) service(name string, service serviceReferences, bases []string) error {
	s.template.addService(name, service.keys)
	envFiles, _ := s.locate(service.EnvFile.paths, bases) // Its error comes again below.
	for _, file := range envFiles {
		s.readers[file] = append(s.readers[file], name)
	}
	return errors.Join(s.follow(service.Extends, bases), s.variables(slices.Concat(service.EnvFile.paths, service.LabelFile.paths), bases))
}

// visit counts a file, and reports whether this is the first time that it is reached from those folders.
func (s *scan) visit(path string, bases ...string) (first bool, _ error) {
	key := strings.Join(append([]string{path}, bases...), "\x00")
	first, s.seen[key] = !s.seen[key], true
	if len(s.seen) > maxScanned {
		return false, fmt.Errorf("the project refers to more than %d files", maxScanned)
	}
	return first, nil
}

func decode(documents *yaml.Decoder, into any) error {
	var node yaml.Node
	if err := documents.Decode(&node); err != nil {
		return err
	}
	// The library notices aliases that loop or multiply only within one decoding, and ours nest.
	if err := node.Decode(new(any)); err != nil {
		return err
	}
	return node.Decode(into)
}

// follow checks the Compose files of an include or extends.
func (s *scan) follow(r references, bases []string) error {
	folders, err := s.locate(r.folders, bases)
	if err != nil {
		return err
	}
	files, err := s.locate(r.paths, bases)
	if err != nil {
		return err
	}
	// The later files of one include start at the folder of its first.
	for _, file := range files {
		folders = append(folders, filepath.Dir(file))
	}
	bases = slices.Concat(bases, folders)
	for _, file := range files {
		if err := s.file(file, bases); err != nil {
			return err
		}
	}
	return s.variables(r.envFiles, bases)
}

// variables checks files of variables or labels, which refer to no others.
func (s *scan) variables(paths, bases []string) error {
	found, err := s.locate(paths, bases)
	for _, path := range found {
		if first, err := s.visit(path); err != nil {
			return err
		} else if first {
			s.envFiles = append(s.envFiles, path)
		}
	}
	return err
}

// locate returns the existing files that paths can mean, all of which are in the folder.
func (s *scan) locate(paths, bases []string) (found []string, err error) {
	for _, path := range paths {
		remote := strings.Contains(path[len(filepath.VolumeName(path)):], ":") || strings.HasPrefix(path, "github.com/")
		if remote || strings.Contains(path, "$") || strings.HasPrefix(path, "~") {
			return nil, policy.Refuse("%.200q must be a plain path in the project's folder, with no variable, ~ or URL", path)
		}
		for _, base := range bases {
			full := path
			if !filepath.IsAbs(path) {
				full = filepath.Join(base, path)
			}
			if err := s.holds(full); err != nil {
				return nil, err
			}
			if _, err := os.Stat(full); err == nil {
				found = append(found, full)
			}
		}
	}
	return found, nil
}
