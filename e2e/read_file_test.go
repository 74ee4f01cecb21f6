package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

const filesScript = `
mkdir -p /app/sub/deep /run/secrets /var /scratch; cd /app
ln -s ../run /var/run; ln -s /var/run/secrets vault; ln -s sub/note.txt link; ln -s nowhere dangling
echo plain-words-here >/run/secrets/db; echo other-plain-words >/etc/dbpw
echo more-plain-words | tee /run/mailpw >sub/apipw
printf 'one\r\ntwo\rthree' >sub/note.txt; : >empty; head -c 3000 /bin/busybox >binary; mkfifo pipe
echo 'MAIL_PASSWORD="Otter river 88"' >.env; echo "login with Otter river 88 and $DB_PASSWORD failed" >app.log
printf -- '-----BEGIN OPENSSH %s KEY-----\nc2hvcnQ=\n' PRIVATE >id; seq 30000 >numbers; yes 世界 | head -n 20000 | tr -d '\n' >oneline
`

func TestReadFile(t *testing.T) {
	t.Parallel()
	c := h.Container(t, h.Spec{
		Name: "php-fpm", Script: filesScript, Exits: true, Env: []string{
			"DB_PASSWORD=Heron-lake-42", "ROOT_PASSWORD_FILE=/etc/dbpw", "MAIL_PASSWORD_FILE=/var/run/mailpw", "API_TOKEN_FILE=sub/apipw",
		},
		Edit: func(c *container.Config, host *container.HostConfig) {
			c.WorkingDir, host.Tmpfs = "/app", map[string]string{"/scratch": ""}
		},
	})
	s := h.NewUser(t).Serve("--hosts", h.Local)
	at := func(path string) h.Args { return h.Args{"container": c.Name, "path": path} }

	for path, want := range map[string]string{
		"/app/sub/note.txt": "one\ntwo\nthree", "link": "one\ntwo\nthree", "empty": "[the file is empty]", "sub/deep": "[the folder is empty]",
		"app.log": "login with ***REDACTED*** and ***REDACTED*** failed", ".env": `MAIL_PASSWORD="***REDACTED***"`,
	} {
		assert.Equal(t, s.OK("docker_read_file", at(path)), want)
	}
	for _, path := range []string{"/run/secrets/db", "/var/run/secrets/db", "vault/db", "/app/../run//secrets/./db", "/etc/dbpw", "/run/mailpw", "sub/apipw", "id"} {
		text := s.OK("docker_read_file", at(path))
		h.Has(t, text, "***REDACTED***")
		h.Lacks(t, text, "plain-words", "c2hvcnQ")
	}
	h.Has(t, s.OK("docker_read_file", at("binary")), "binary file", "3000 bytes")
	h.Has(t, s.OK("docker_read_file", at("pipe")), "not a file")
	listing := s.OK("docker_read_file", at("."))
	h.InOrder(t, listing, "NAME", ".env", "binary\t3000", "link -> sub/note.txt", "sub/")
	h.Lacks(t, listing, "deep")
	h.Has(t, s.OK("docker_read_file", at("/")), "app/", "etc/")

	for path, want := range map[string]string{
		"absent": "has no /app/absent", "dangling": "has no /app/nowhere", "empty/x": "/app/empty is a file",
		"/scratch/x": "docker_exec", "/proc/1/environ": "docker_exec",
	} {
		h.Has(t, s.Fails("docker_read_file", at(path)), want)
	}

	var numbers strings.Builder
	for i := range 30000 {
		fmt.Fprint(&numbers, i+1)
	}
	marker := regexp.MustCompile(`\n\[truncated: \d+ more bytes; go on with offset=(\d+)\]$`)
	for path, want := range map[string]string{"numbers": numbers.String(), "oneline": strings.Repeat("世界", 20000)} {
		var whole strings.Builder
		for args := at(path); ; {
			page := s.OK("docker_read_file", args)
			whole.WriteString(strings.ReplaceAll(marker.ReplaceAllString(page, ""), "\n", ""))
			next := marker.FindStringSubmatch(page)
			if next == nil {
				break
			}
			args["offset"] = next[1]
		}
		assert.Assert(t, whole.String() == want, "the pages of %s do not add up to it", path)
	}
	for offset := 10; offset < 50; offset += 3 {
		h.Lacks(t, s.Call("docker_read_file", h.Args{"container": c.Name, "path": "app.log", "offset": offset}).Text, "river", "r 88", "-42")
	}
}

func TestAFolderTooLargeToArchiveIsStillListed(t *testing.T) {
	t.Parallel()
	c := h.Container(t, h.Spec{Name: "php-fpm", Script: "mkdir -p /app/a /app/z; truncate -s 2G /app/a/huge; touch /app/m; echo ready"})
	c.WaitLog("ready")
	listing := h.NewUser(t).Serve("--hosts", h.Local).OK("docker_read_file", h.Args{"container": c.Name, "path": "/app"})
	h.InOrder(t, listing, "\na/", "\nm", "\nz/")
	h.Lacks(t, listing, "truncated")
}

func TestAFileIsNotShownWhenItsAppsSecretsCannotBeRead(t *testing.T) {
	t.Parallel()
	c := h.Container(t, h.Spec{Script: filesScript, Exits: true, Edit: func(c *container.Config, _ *container.HostConfig) { c.WorkingDir = "/app" }})
	s := fullUserOf(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if r.URL.Query().Get("path") == "/app/.env" {
			panic(http.ErrAbortHandler)
		}
		engine.ServeHTTP(w, r)
	})).Serve()
	h.Has(t, s.Fails("docker_read_file", h.Args{"container": c.Name, "path": "app.log"}), "/app/.env")
}
