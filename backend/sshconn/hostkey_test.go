//go:build unix

package sshconn

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
	"gotest.tools/v3/assert"
)

func entry(name string, key ssh.PublicKey) string {
	return name + " " + string(ssh.MarshalAuthorizedKey(key))
}

// The library must reach the same verdict as OpenSSH on every file.
func TestKnownHosts(t *testing.T) {
	eachClient(t, func(t *testing.T, line string) {
		f := setup(t)
		name, key := knownhosts.Normalize(f.Addr()), f.HostKeys["ed25519"]
		other := readPublicKey(f.IdentityFile + ".pub")
		f.write("second", entry(name, key))
		for title, tc := range map[string]struct{ file, config, want string }{
			"only ecdsa":   {file: entry(name, f.HostKeys["ecdsa"])},
			"only rsa":     {file: entry(name, f.HostKeys["rsa"])},
			"hashed":       {file: entry(knownhosts.HashHostname(name), key)},
			"wildcard":     {file: entry("*", key)},
			"no port":      {file: entry("127.0.0.1", key)},
			"old and new":  {file: entry(name, other) + entry(name, key)},
			"untidy":       {file: "junk\n@what\n|1|x ssh-rsa !\n# c\r\n" + strings.TrimSpace(entry(name, key)) + " a b c\r\n"},
			"alias":        {file: entry("nick", key), config: "HostKeyAlias nick"},
			"second file":  {config: "UserKnownHostsFile ~/.ssh/known_hosts ~/.ssh/second"},
			"unknown":      {config: "StrictHostKeyChecking no", want: "unknown host key"},
			"localhost":    {config: "NoHostAuthenticationForLocalhost yes", want: "unknown host key"},
			"no file":      {config: "UserKnownHostsFile /dev/null", want: "Remove this host's UserKnownHostsFile"},
			"negated":      {file: entry("*,!*127.0.0.1*", key), want: "unknown host key"},
			"other port":   {file: entry("[127.0.0.1]:1", key), want: "unknown host key"},
			"CA as a key":  {file: entry("@cert-authority *", key), want: "unknown host key"},
			"changed":      {file: entry(name, other), config: "StrictHostKeyChecking no", want: "ssh-keygen -R '" + name + "' -f"},
			"revoked":      {file: entry(name, key) + entry("@revoked *", key), want: "revoked"},
			"from command": {config: "KnownHostsCommand /bin/cat \"" + f.path("second") + `"`},
		} {
			f.write("known_hosts", tc.file)
			f.configure(line, tc.config)
			if err := f.try(); tc.want == "" {
				assert.Check(t, err, title)
			} else {
				assert.ErrorContains(t, err, tc.want, title)
				assert.Check(t, strings.Count(err.Error(), "\n") < 2, title)
			}
			assert.Equal(t, f.read(f.path("known_hosts")), tc.file, title)
		}
	})
}

func TestTheFixForAChangedKeyWorks(t *testing.T) {
	f := setup(t)
	f.write("known_hosts", entry(knownhosts.Normalize(f.Addr()), readPublicKey(f.IdentityFile+".pub")))
	err := f.try()
	assert.ErrorContains(t, err, ssh.FingerprintSHA256(f.HostKeys["ed25519"]))
	_, fix, _ := strings.Cut(err.Error(), "run: ")
	// accept-new stands for the user who answers yes.
	out, err := exec.Command("sh", "-c", strings.Replace(fix, "=ask", "=accept-new", 1)).CombinedOutput()
	assert.NilError(t, err, "%s", out)
	assert.NilError(t, f.try())
}

func TestCertificates(t *testing.T) {
	dir := t.TempDir()
	ca, host := filepath.Join(dir, "ca"), filepath.Join(dir, "host")
	tools := &fixture{t: t}
	tools.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", ca)
	tools.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", host)
	tools.run("ssh-keygen", "-q", "-s", ca, "-h", "-I", "host", "-n", "127.0.0.1", host+".pub")
	f := setup(t, "HostKey "+host, "HostCertificate "+host+"-cert.pub", "TrustedUserCAKeys "+ca+".pub")
	f.run("ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", f.path("me"))
	f.run("ssh-keygen", "-q", "-s", ca, "-I", "me", "-n", f.User, f.path("me.pub"))
	authority := "@cert-authority * " + f.read(ca+".pub")
	f.write("known_hosts", authority)
	f.useKey("me")
	assert.NilError(t, f.try())

	f.useKey("me", "HostKeyAlias elsewhere")
	assert.ErrorContains(t, f.try(), "host certificate of elsewhere is not valid")

	f.useKey("me")
	f.write("known_hosts", authority+"@revoked * "+f.read(ca+".pub"))
	assert.ErrorContains(t, f.try(), "revoked")
}
