package config

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/policy"
	"mcpops/backend/state"
)

const sample = `{ "defaultHost": "desk",
  "hosts": {
    "desk": { "url": "unix:///var/run/docker.sock" },
    "attic": { "url": "ssh://ops@attic.example:2345", "identityFile": "~/.ssh/attic",
               "dockerCommand": "/opt/bin/docker", "readOnly": true },
    "nas": { "access": "operate", "protect": ["db*"], "confirm": true } } }`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean, err := Parse("c.json", []byte(sample))
	assert.NilError(t, err)
	assert.Equal(t, clean.Hosts["attic"].DockerCommand, "/opt/bin/docker")
	assert.Equal(t, *clean.Hosts["nas"].Access, policy.Operate)
	for _, saved := range []string{
		"\ufeff" + sample,
		strings.ReplaceAll(sample, "\n", " // note\r\n"),
		"/* mine */" + strings.ReplaceAll(sample, " }", ", }"),
	} {
		file, err := Parse("c.json", []byte(saved))
		assert.NilError(t, err)
		assert.DeepEqual(t, file.Hosts, clean.Hosts)
	}
}

func TestErrorsGiveLineAndCause(t *testing.T) {
	for entry, want := range map[string]string{
		`"acess": "read"`:                      `column 1: unknown key "acess"; did you mean access`,
		`"readonly": true`:                     `did you mean readOnly`,
		`"readOnly": "true"`:                   `column 13: readOnly must be true or false`,
		`"access": "readonly"`:                 `did you mean read`,
		`"access": 3`:                          `access must be a string`,
		`"access": null`:                       `access must be a string`,
		`"access": "off", "access": "full"`:    `access`,
		`"protect": "db"`:                      `protect must be a list`,
		`"protect": ["db, web"]`:               `can match no container`,
		`"protect": ["^db$"]`:                  `can match no container`,
		"\"allowBinds\": [\"/srv/caf\xe9\"]":   `an item of allowBinds is not UTF-8`,
		`"timeoutSeconds": 1.5`:                `a whole number`,
		`"url": "nas:2375"`:                    `url must start with`,
		`"url": "unix://docker.sock"`:          `absolute path`,
		`"url": "ssh://me:hunter2@nas"`:        `must not hold a password`,
		`"url": "ssh://me:hunter2/x@nas"`:      `with no password`,
		`"url": "https://hunter2@nas"`:         `must not hold a password`,
		`"url": "tcp://nas", "cert": "c.pem"`:  `cert and key go together`,
		`"url": "http://nas", "ca": "ca.pem"`:  `needs a tcp:// or https:// url`,
		`"identityFile": "~other/.ssh/id_rsa"`: `only ~/ expands`,
	} {
		_, err := Parse("c.json", []byte("{\"hosts\": {\"nas\": {\n"+entry+"}}}"))
		assert.ErrorContains(t, err, "c.json: line 2, ", entry)
		assert.ErrorContains(t, err, want)
		assert.Assert(t, !strings.Contains(err.Error(), "hunter2"))
	}
	_, err := Parse("c.json", []byte(`{"future": 1, "version": 2}`))
	assert.ErrorContains(t, err, "upgrade")
}

func TestReadOnlyOutranksAccess(t *testing.T) {
	level, chosen := Host{Access: new(policy.Full), ReadOnly: true}.Level()
	assert.Assert(t, chosen && level == policy.Read)
}

func checkParse(t *testing.T, data []byte) {
	if _, err := Parse("c.json", data); err != nil {
		assert.ErrorContains(t, err, "c.json: line ")
	}
}

func TestDamageIsAlwaysPlaced(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const noise = `{}[]",:/*\ tn0-é`
	for range 3000 {
		data := []byte(sample)
		for range 1 + random.IntN(3) {
			data[random.IntN(len(data))] = noise[random.IntN(len(noise))]
		}
		checkParse(t, data)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(checkParse)
}

func TestEditKeepsALinkAndRefusesWhatIsInvalid(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "dotfiles.json"), filepath.Join(dir, "config.json")
	assert.NilError(t, os.WriteFile(target, []byte(sample), 0o600))
	assert.NilError(t, os.Symlink(target, link))
	set := func(n int) error {
		return Edit(state.Dir(dir), link, func(e *Editor) error { e.Set(n, "maxOutputBytes"); return nil })
	}
	assert.NilError(t, set(4096))
	assert.ErrorContains(t, set(1), "must be from")
	data, err := Read(target)
	assert.NilError(t, err)
	file, err := Parse(target, data)
	assert.NilError(t, err)
	assert.Equal(t, file.MaxOutputBytes, 4096)
}

func TestAnEditCannotTakeTheFilePastItsLimit(t *testing.T) {
	dir := state.Dir(t.TempDir())
	path := dir.Path("config.json")
	assert.NilError(t, os.WriteFile(path, []byte(sample), 0o600))
	err := Edit(dir, path, func(e *Editor) error {
		e.Set(strings.Repeat("x", maxFileBytes), "hosts", "attic", "dockerCommand")
		return nil
	})
	assert.ErrorContains(t, err, "at most 4 MB")
	data, err := Read(path)
	assert.NilError(t, err)
	assert.Assert(t, string(data) == sample)
}
