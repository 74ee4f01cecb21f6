package sandbox

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/config"
)

func TestFindPackage(t *testing.T) {
	for _, c := range []struct{ image, command, want string }{
		{"node:20-slim", "@scope/server /data", "@scope/server latest [/data]"},
		{"node:20-slim", "@scope/server@^1.2", "@scope/server ^1.2 []"},
		{"mirror.example:5000/library/node:22", "npx -y server@next --port 1", "server next [--port 1]"},
		{"node:20-slim", "server", "server latest [] or the program"},
		{"company/base", "@scope/server", "@scope/server latest []"},
		{"company/server", "stdio", ""},
		{"company/server", "user@host", ""},
		{"node:20-slim", "", ""},
		{"node:20-slim", "node main.js", ""},
		{"node:20-slim", "main.js", ""},
		{"node:20-slim", "uvx server", ""},
		{"node:20-slim", "./server", ""},
		{"node:20-slim", "npx -p package program", ""},
		{"node:20-slim", "npx github:user/server", ""},
		{"node:20-slim", "server@file:../other", ""},
	} {
		var got string
		if p, ok := findPackage(config.Server{Image: c.image, Command: strings.Fields(c.command)}); ok {
			if got = fmt.Sprintf("%s %s %v", p.Name, p.Version, p.args); p.OrProgram {
				got += " or the program"
			}
		}
		assert.Equal(t, got, c.want, "%s in %s", c.command, c.image)
	}
}

func TestLogIsBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.log")
	for n := range 2000 {
		fmt.Fprintf(logFile(path), "\x1b[31m%01000d\n", n)
	}
	var all, last bytes.Buffer
	assert.NilError(t, followFile(t.Context(), path, -1, false, &all))
	assert.Assert(t, all.Len() >= maxLog && all.Len() < 2*maxLog+4000, all.Len())
	assert.NilError(t, followFile(t.Context(), path, 2, false, &last))
	assert.Equal(t, last.String(), fmt.Sprintf("%01000d\n%01000d\n", 1998, 1999))
}

func TestPlatformUUID(t *testing.T) {
	assert.Equal(t, platformUUID("{\n  \"model\" = <\"Mac\">\n  \"IOPlatformUUID\" = \"0A-1B\"\n  \"name\" = \"x\"\n}"), "0A-1B")
	assert.Equal(t, platformUUID(`"model" = "Mac"`), "")
}
