package sandbox

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/distribution/reference"

	"mcpops/backend/config"
)

// npmPackage is a command that names a package.
type npmPackage struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// OrProgram is set for a plain word, which means the image's program of that name if there is one.
	OrProgram bool `json:"orProgram"`

	args []string
}

var packagePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*)(?:@([\w^~<>=*][\w.^~<>=*+| -]*))?$`)
})

// findPackage recognises PACKAGE[@VERSION] [ARG...], also after npx. On an image other than
// node, only a scoped name counts: any other word may be an argument of its entrypoint.
func findPackage(s config.Server) (npmPackage, bool) {
	words, onNode := s.Command, isNode(s.Image)
	viaNpx := onNode && len(words) > 0 && words[0] == "npx"
	if viaNpx {
		words = SkipNPXOptions(words[1:])
	}
	if s.Entrypoint != "" || len(words) == 0 {
		return npmPackage{}, false
	}
	match := packagePattern().FindStringSubmatch(words[0])
	if match == nil || !onNode && words[0][0] != '@' {
		return npmPackage{}, false
	}
	p := npmPackage{Name: match[1], Version: match[2], OrProgram: !viaNpx && !strings.Contains(words[0], "@"), args: words[1:]}
	if p.Version == "" {
		p.Version = "latest"
	}
	return p, !p.OrProgram || !isProgram(p.Name)
}

// SkipNPXOptions returns the arguments of npx without the leading options that change nothing about what it runs.
func SkipNPXOptions(args []string) []string {
	for len(args) > 0 && slices.Contains([]string{"-y", "--yes", "-q", "--quiet", "--silent", "--"}, args[0]) {
		args = args[1:]
	}
	return args
}

func isNode(image string) bool {
	named, err := reference.ParseNormalizedNamed(image)
	return err == nil && path.Base(reference.Path(named)) == "node"
}

// isProgram knows the words that nobody means as a package, whether or not the image has them.
func isProgram(word string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".py", ".sh"}, path.Ext(word)) ||
		slices.Contains(strings.Fields("node npm npx yarn pnpm bun bunx deno sh bash env python python3 pip pipx uv uvx docker go java php ruby dotnet"), word)
}
