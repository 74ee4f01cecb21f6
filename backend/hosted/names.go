package hosted

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const (
	// Separator parts a server's name from that of its tool or prompt.
	Separator = "__"
	// maxNameBytes leaves room for the prefix that clients add before they stop at 60 to 64.
	maxNameBytes = 48
	uriScheme    = "hosted://"
)

// exportedName is what assistants call a server's tool or prompt. A name that had to be changed ends
// in a hash of the original, so it is the same every time, whatever else the server has.
func exportedName(server, name string) string {
	clean := strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	prefix := server + Separator
	if clean == name && len(prefix)+len(name) <= maxNameBytes {
		return prefix + name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", sum[:3])
	return prefix + clean[:min(len(clean), max(0, maxNameBytes-len(prefix)-len(suffix)))] + suffix
}

// uriPrefix goes before each URI of a server, so that no two servers share one. A template stays a template.
func uriPrefix(server string) string { return uriScheme + server + "/" }

func splitURI(uri string) (server, original string, ok bool) {
	rest, ours := strings.CutPrefix(uri, uriScheme)
	server, original, ok = strings.Cut(rest, "/")
	return server, original, ok && ours
}
