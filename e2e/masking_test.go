package e2e

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestMasking(t *testing.T) {
	t.Parallel()
	const mask = "***REDACTED***"
	encode := base64.RawURLEncoding.EncodeToString
	var (
		byName   = "plum-tractor-violet"
		inURL    = "otter-lantern-cobalt"
		inFlag   = "maple-anchor-quartz"
		inLabel  = "fjord-pepper-walnut"
		inField  = "comet-saddle-indigo"
		inHeader = encode([]byte("heron copper meadow"))
		token    = "gh" + "p_" + strings.Repeat("aB3dE6", 6)
		jwt      = encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sub":"someone"}`)) + "." + encode([]byte("not a real signature"))
		keyBody  = base64.StdEncoding.EncodeToString([]byte(strings.Repeat("not a real key. ", 3)))
		keyKind  = "RSA PRIVATE" + " KEY-----"
		secrets  = []string{byName, inURL, inFlag, inLabel, inField, inHeader, token, jwt[len(jwt)-20:], keyBody}
		harmless = []string{
			"9fceb02d0ae598e95dc970b74767f19372d61af8", "123e4567-e89b-12d3-a456-426614174000",
			"/var/lib/postgres/data", "https://login.example/realms",
		}
	)
	script := strings.Join([]string{
		`echo "connecting with $PGPASSWORD now"`,
		`echo "retry for $(echo "$DATABASE_URL" | sed 's/.*:\(.*\)@.*/\1/') failed" >&2`,
		`echo '{"client_secret":"` + inField + `","user":"ada"}'`,
		`echo "Authorization: Bearer ` + inHeader + `"`,
		`echo "$PAYLOAD"; echo "$BUNDLE"`,
		`echo ` + strings.Join(harmless, " "),
		`echo finished`,
	}, "\n")
	c := harness.Container(t, harness.Spec{
		Name: "app", Project: "shop",
		Cmd: []string{"sh", "-c", script + "\nsleep 3600", "app", "--api-token=" + inFlag},
		Env: []string{
			"PGPASSWORD=" + byName, "POSTGRES_PASSWORD=postgres", "KEYCLOAK_URL=" + harmless[3],
			"DATABASE_URL=postgres://app:" + inURL + "@db:5432/shop",
			"PAYLOAD=" + token + " " + jwt,
			"BUNDLE=-----BEGIN " + keyKind + "\n" + keyBody + "\n-----END " + keyKind,
		},
		Labels: map[string]string{"deploy.secret": inLabel},
		Edit: func(c *container.Config, _ *container.HostConfig) {
			c.Healthcheck = &container.HealthConfig{Test: []string{"CMD-SHELL", `echo "login $PGPASSWORD refused"; false`}, Interval: time.Second, Retries: 1}
		},
	})
	c.WaitLog("finished")
	harness.Eventually(t, "a failed health check", func() bool { return c.Inspect().State.Health.Status == container.Unhealthy })
	u, project := harness.NewUser(t), harness.Name(t, "shop")
	s := u.Serve()

	t.Run("inspect", func(t *testing.T) {
		for _, full := range []bool{false, true} {
			text := s.For(t).OK("docker_inspect", harness.Args{"container": c.Name, "full": full})
			harness.JSON[map[string]any](t, text)
			harness.Lacks(t, text, secrets...)
			harness.Has(t, text, "PGPASSWORD", "://app:"+mask+"@db:5432/shop", "login "+mask+" refused", harmless[3])
		}
	})
	t.Run("logs", func(t *testing.T) {
		for _, args := range []harness.Args{{"container": c.Name}, {"project": project}} {
			text := s.For(t).OK("docker_get_logs", args)
			harness.Lacks(t, text, secrets...)
			harness.Has(t, text, "connecting with "+mask+" now", "retry for "+mask+" failed", `"user":"ada"`)
			harness.Has(t, text, harmless...)
		}
	})
	t.Run("grep spells nothing out", func(t *testing.T) {
		guess := func(start string) string {
			text := s.For(t).OK("docker_get_logs", harness.Args{"container": c.Name, "grep": "with " + start})
			return strings.ReplaceAll(text, start, "GUESS")
		}
		assert.Equal(t, guess(byName[:4]), guess("pear"))
	})
	t.Run("a label filter spells nothing out", func(t *testing.T) {
		guess := func(value string) bool {
			res := s.For(t).Call("docker_list_containers", harness.Args{"name": c.Name, "label": "deploy.secret=" + value})
			return strings.Contains(res.Text, "busybox")
		}
		assert.Equal(t, guess(inLabel), guess("a-wrong-guess"))
	})
	t.Run("lists, errors and the audit log", func(t *testing.T) {
		s := s.For(t)
		harness.Lacks(t, s.OK("docker_list_containers", harness.Args{"name": c.Name}), secrets...)
		harness.Lacks(t, s.Fails("docker_inspect", harness.Args{"container": token}), token)
		audit := u.Run("audit")
		harness.Has(t, audit, "docker_inspect")
		harness.Lacks(t, audit, token)
	})
	t.Run("no-redact", func(t *testing.T) {
		plain := u.Serve("--no-redact").For(t)
		harness.Has(t, plain.OK("docker_inspect", harness.Args{"container": c.Name}), byName, inURL)
		harness.Has(t, plain.OK("docker_get_logs", harness.Args{"container": c.Name}), byName, token)
	})
}

// PHP prints the start of each argument in a stack trace, and its images come with no php.ini to say otherwise.
func TestAPHPTraceGivesNoPasswordAway(t *testing.T) {
	t.Parallel()
	c := harness.Container(t, harness.Spec{
		Image: harness.PHPFPM, Exits: true, Env: []string{"MAIL_PASSWORD=plum-tractor-violet"},
		Script: `php -n -r '
			function connect($dsn, $user, $password) { login(getenv("MAIL_PASSWORD")); }
			function login($password) { throw new Exception("refused"); }
			connect("mysql:host=db;dbname=shop", "app", strrev("nretnal-retto"));'`,
	})
	u := harness.NewUser(t)
	harness.Has(t, u.Docker("logs", c.Name), "'plum-tractor-vi...'", "'otter-lantern'")
	s := u.Serve()
	for _, tool := range []string{"docker_get_logs", "docker_diagnose"} {
		text := s.OK(tool, harness.Args{"container": c.Name})
		harness.Has(t, text, "login('***REDACTED***')", "'app', '***REDACTED***')")
		harness.Lacks(t, text, "plum", "otter")
	}
}
