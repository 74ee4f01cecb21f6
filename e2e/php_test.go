package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

type fpmPool struct {
	Pool                                     string
	Workers, Busy, Idle, MaxChildren, Queued int
	WorkerMB                                 float64
}

type fpmReport struct {
	Verdict       string
	MemoryLimitMB float64
	Masters       []struct {
		PID   int
		PHP   string
		Pools []fpmPool
	}
}

// fpmConf is a script that writes /tmp/NAME.conf, with one pool of that name.
func fpmConf(name, listen, settings string) string {
	return fmt.Sprintf("cat >/tmp/%[1]s.conf <<'END'\n[global]\nerror_log=/tmp/%[1]s.log\n[%[1]s]\nuser=www-data\nlisten=%s\npm=static\npm.max_children=2\n%s\nEND\n",
		name, listen, settings)
}

// fpmClient takes an address and a number, sends that many FastCGI requests that never end, and holds them open.
const fpmClient = `
file_put_contents('/tmp/slow.php', '<?php sleep(3600);');
$record = fn($type, $body) => pack('CCnnxx', 1, $type, 1, strlen($body)) . $body;
$pair = fn($name, $value) => chr(strlen($name)) . chr(strlen($value)) . $name . $value;
for ($i = 0; $i < $argv[2]; $i++) {
	$held[] = $s = stream_socket_client($argv[1]);
	fwrite($s, $record(1, pack('nx6', 1)) . $record(4, $pair('SCRIPT_FILENAME', '/tmp/slow.php') . $pair('REQUEST_METHOD', 'GET')) . $record(4, '') . $record(5, ''));
}
sleep(3600);`

func TestFPMStatusOfSaturatedPools(t *testing.T) {
	t.Parallel()
	const private = "plum-orchard-lantern"
	c := h.Container(t, h.Spec{
		Image: h.PHPFPM,
		Script: fpmConf("tcp", "9000", "env[PLAIN]="+private+"\n[spare]\nuser=www-data\nlisten=127.0.0.1:9001\npm=static\npm.max_children=3") +
			fpmConf("unix", "/tmp/fpm.sock", "[global]\nlog_level=warning") +
			"php-fpm -D -y /tmp/tcp.conf; php-fpm -D -y /tmp/unix.conf; echo ready",
		Edit: func(_ *container.Config, host *container.HostConfig) { host.Memory = 256 << 20 },
	})
	c.WaitLog("ready")
	u := h.NewUser(t)
	s, args := u.Serve(), h.Args{"container": c.Name}
	idle := s.OK("php_fpm_status", args)
	assert.Assert(t, strings.Contains(idle, "Healthy"), idle)

	for address, n := range map[string]string{"tcp://127.0.0.1:9000": "5", "unix:///tmp/fpm.sock": "6", "tcp://127.0.0.1:9001": "1"} {
		u.Docker("exec", "-d", c.Name, "php", "-r", fpmClient, address, n)
	}
	var text string
	h.Eventually(t, "the queues to fill", func() bool {
		text = s.OK("php_fpm_status", args)
		return strings.Contains(text, "tcp is saturated: 3 queued") && strings.Contains(text, "unix is saturated: 4 queued") && strings.Contains(text, `"busy":1`)
	})
	report := h.JSON[fpmReport](t, text)
	var pools []fpmPool
	for _, m := range report.Masters {
		h.Has(t, m.PHP, "8.2.")
		for _, p := range m.Pools {
			assert.Assert(t, p.WorkerMB > 1, text)
			p.WorkerMB = 0
			pools = append(pools, p)
		}
	}
	assert.DeepEqual(t, pools, []fpmPool{{"tcp", 2, 2, 0, 2, 3, 0}, {"spare", 3, 1, 2, 3, 0, 0}, {"unix", 2, 2, 0, 2, 4, 0}})
	assert.Equal(t, report.MemoryLimitMB, 256.0)
	h.Lacks(t, text+u.Docker("exec", c.Name, "cat", "/tmp/tcp.log"), private)

	u.Docker("exec", c.Name, "sh", "-c", "echo pm.max_children=900 >>/tmp/tcp.conf")
	h.Has(t, s.OK("php_fpm_status", args), "over the limit of 256 MB")
}

func TestFPMReload(t *testing.T) {
	t.Parallel()
	conf := fpmConf("www", "9000", "env[PLAIN]=plum-orchard-lantern")
	for name, test := range map[string]struct {
		user, script string
		masters      int
	}{
		"as PID 1": {"", conf + "exec php-fpm -F -y /tmp/www.conf", 1},
		"two daemons, one on demand": {"", conf + fpmConf("lazy", "/tmp/lazy.sock", "pm=ondemand") +
			"php-fpm -D -y /tmp/lazy.conf; php-fpm -D -y /tmp/www.conf", 2},
		"not root, with a relative path": {"", "cd /tmp; " + conf +
			"setpriv --reuid 33 --regid 33 --clear-groups php-fpm -F -y www.conf &", 1},
		"in a container that is not root": {"www-data", conf + "php-fpm -F -y /tmp/www.conf &", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := h.Container(t, h.Spec{
				Image: h.PHPFPM, Script: test.script,
				Edit: func(config *container.Config, _ *container.HostConfig) { config.User = test.user },
			})
			u := h.NewUser(t)
			s, args := u.Serve(), h.Args{"container": c.Name}
			h.Eventually(t, "the workers", func() bool { return strings.Contains(s.Call("php_fpm_status", args).Text, `"workers":2`) })
			started := c.StartedAt()

			u.Docker("exec", c.Name, "sh", "-c", "echo pm.max_kids=3 >>/tmp/www.conf")
			refusal := s.Fails("php_fpm_reload", args)
			h.Has(t, refusal, "nothing in "+c.Name+" was reloaded", "unknown entry 'pm.max_kids'")
			h.Lacks(t, refusal, "plum")
			h.Has(t, s.OK("php_fpm_status", args), "fails its test", `"workers":2`)

			u.Docker("exec", c.Name, "sed", "-i", "s/max_kids/max_children/", "/tmp/www.conf")
			text := s.OK("php_fpm_reload", args)
			assert.Equal(t, strings.Count(text, h.Local+": reloaded"), test.masters, text)
			h.Has(t, s.OK("php_fpm_status", args), "Healthy", `"workers":3`)
			assert.Equal(t, c.StartedAt(), started)
		})
	}
}

func TestFPMReloadRefusesWhatWouldEndTheMaster(t *testing.T) {
	t.Parallel()
	c := h.Container(t, h.Spec{Image: h.PHPFPM, Script: fpmConf("other", "9001", "[second]\nuser=www-data\nlisten=/tmp/taken.sock\npm=static\npm.max_children=1") +
		fpmConf("www", "9000", "") + "cp /tmp/www.conf /tmp/good; php-fpm -D -y /tmp/other.conf; exec php-fpm -F -O -y /tmp/www.conf"})
	c.WaitLog("ready to handle")
	u := h.NewUser(t)
	s, args := u.Serve(), h.Args{"container": c.Name}
	edit := func(script string) {
		u.Docker("exec", c.Name, "sh", "-c", `sed "$1" /tmp/good >/tmp/www.conf`, "sh", script)
	}
	// FPM's own test passes each of these.
	for script, reason := range map[string]string{
		"s/www-data/root/":          "pool www would run as root",
		"s,9000,/missing/fpm.sock,": "No such file or directory",
		"s,9000,/tmp/good,":         "is no socket",
		"s,9000,/tmp/taken.sock,":   "already listen",
		"s,9000,9001,":              "already in use",
		"s,9000,127.0.0.1:9000,":    "docker_restart",
		"s,9000,*:9000,":            "docker_restart",
		"s,9000,192.0.2.1:9002,":    "Cannot assign",
		"1a pid=/missing/fpm.pid":   "pid file /missing/fpm.pid",

		`s,^listen=9000,listen=9002,; $a [b]\nuser=www-data\nlisten=127.0.0.1:9002\npm=static\npm.max_children=1`: "share a port",
	} {
		edit(script)
		h.Has(t, s.Fails("php_fpm_reload", args), "nothing in "+c.Name+" was reloaded", reason)
	}
	for _, listen := range []string{"/tmp/new.sock", "127.0.0.1:9000", "127.0.0.1:9000"} {
		edit("s,9000," + listen + ",")
		s.OK("php_fpm_reload", args)
		h.Has(t, s.OK("php_fpm_status", args), "Healthy", listen)
	}
}

func TestFPMReloadThatDoesNotComeBack(t *testing.T) {
	t.Parallel()
	c := h.Container(t, h.Spec{Image: h.PHPFPM, Script: fpmConf("www", "9000", "") +
		`ln -s "$(command -v php-fpm)" /tmp/php-fpm; exec /tmp/php-fpm -F -O -y /tmp/www.conf`})
	c.WaitLog("ready to handle")
	u := h.NewUser(t)
	s, args := u.Serve(), h.Args{"container": c.Name}
	// A master starts again by the name that it was first run by.
	u.Docker("exec", c.Name, "rm", "/tmp/php-fpm")
	h.Has(t, s.Fails("php_fpm_reload", args), "failed to start again")
	h.Has(t, s.Fails("php_fpm_status", args), "exited")
}

func TestFPMLeavesAnotherContainersMasterAlone(t *testing.T) {
	t.Parallel()
	app := h.Container(t, h.Spec{Image: h.PHPFPM, Cmd: []string{"php-fpm"}})
	app.WaitLog("ready to handle")
	sidecar := h.Container(t, h.Spec{Edit: func(_ *container.Config, host *container.HostConfig) {
		host.PidMode = container.PidMode("container:" + app.ID)
	}})
	h.Has(t, h.NewUser(t).Serve().Fails("php_fpm_reload", h.Args{"container": sidecar.Name}), "no PHP-FPM master")
}

func TestListPHPProjects(t *testing.T) {
	t.Parallel()
	h.Container(t, h.Spec{Name: "app", Project: "php-fpm-shop", Image: h.PHPFPM, Labels: map[string]string{"noise": "x"}})
	h.Container(t, h.Spec{Name: "db", Project: "shop", Env: []string{"PHP_VERSION=8.3"}})
	h.Container(t, h.Spec{Name: "php-tools"})
	h.Container(t, h.Spec{Name: "labelled", Labels: map[string]string{"service": "php-fpm"}})
	h.Container(t, h.Spec{Name: "php-fpm-stopped", Exits: true})

	u := h.NewUser(t)
	u.Context("gone", "unix://"+h.TempDir(t)+"/none.sock")
	type item struct {
		Host, Error, State, Project, Kind string
		Names                             []string
		Labels                            map[string]string
	}
	var ours []item
	items := h.JSON[[]item](t, u.Serve("--read-only").OK("list_projects_container", h.Args{"host": "*"}))
	for _, it := range items[1:] {
		if strings.HasPrefix(it.Names[0], h.Prefix(t)) {
			ours = append(ours, it)
		}
	}
	h.Has(t, items[0].Host+" "+items[0].Error, "gone nothing is listening")
	project := h.Name(t, "php-fpm-shop")
	assert.DeepEqual(t, ours, []item{
		{h.Local, "", "running", project, "official", []string{h.Name(t, "app")}, map[string]string{"com.docker.compose.project": project, "com.docker.compose.service": "app"}},
		{h.Local, "", "running", "", "php-fpm", []string{h.Name(t, "labelled")}, map[string]string{"service": "php-fpm"}},
	})
}

func TestPHPIsFoundByItsMaster(t *testing.T) {
	t.Parallel()
	c := h.Container(t, h.Spec{Image: h.PHPFPM, Script: "php-fpm -F &", Edit: func(config *container.Config, _ *container.HostConfig) {
		image, err := h.Engine(t).ImageInspect(t.Context(), config.Image)
		assert.NilError(t, err)
		config.Image, config.Env = image.ID, []string{"PHP_VERSION="}
	}})
	c.WaitLog("ready to handle")
	s := h.NewUser(t).Serve()
	_, rest, _ := strings.Cut(s.OK("list_projects_container", nil), c.Name)
	ours, _, _ := strings.Cut(rest, `"id"`)
	h.Has(t, ours, "running FPM master")
	h.Has(t, s.OK("php_fpm_status", h.Args{"container": c.Name}), "Healthy")
}
