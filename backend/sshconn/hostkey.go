package sshconn

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // the hash that known_hosts uses for names
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"mcpops/backend/charset"
)

// knownHosts holds the known_hosts entries for one host. It follows OpenSSH
// where x/crypto's package does not: "*" matches any port, an entry without a
// port serves for all, and a certified key may also be listed plainly.
type knownHosts struct {
	config      *config
	keys        []knownKey // under the exact name
	portless    []knownKey
	authorities []knownKey
	revoked     []knownKey
}

type knownKey struct {
	key  ssh.PublicKey
	file string
	line int
}

// keyHost is the name that a host certificate must carry.
func (c *config) keyHost() string {
	return strings.ToLower(cmp.Or(c.get("hostkeyalias"), c.get("hostname")))
}

// keyName is the name under which ssh records the host's key.
func (c *config) keyName() string {
	if c.get("hostkeyalias") != "" || c.get("port") == "22" {
		return c.keyHost()
	}
	return "[" + c.keyHost() + "]:" + c.get("port")
}

func loadKnownHosts(c *config) *knownHosts {
	k := &knownHosts{config: c}
	name, host := c.keyName(), c.keyHost()
	for _, file := range slices.Concat(c.fileList("userknownhostsfile"), c.fileList("globalknownhostsfile")) {
		data, _ := os.ReadFile(file) // like ssh, pass over a missing file or a bad line
		for i, line := range strings.Split(string(charset.Decode(data)), "\n") {
			marker, patterns, key := parseKnownHost(line)
			entry := knownKey{key, file, i + 1}
			switch {
			case key == nil:
			case marker == "@revoked":
				k.revoked = append(k.revoked, entry)
			case marker == "@cert-authority" && (matchHost(patterns, name) || matchHost(patterns, host)):
				k.authorities = append(k.authorities, entry)
			case marker == "" && matchHost(patterns, name):
				k.keys = append(k.keys, entry)
			case marker == "" && matchHost(patterns, host):
				k.portless = append(k.portless, entry)
			}
		}
	}
	return k
}

// parseKnownHost returns a nil key for a comment or a malformed line.
func parseKnownHost(line string) (marker, patterns string, key ssh.PublicKey) {
	fields := strings.Fields(line)
	if len(fields) > 0 && fields[0][0] == '@' {
		marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '#' {
		return "", "", nil
	}
	if blob, err := base64.StdEncoding.DecodeString(fields[2]); err == nil {
		key, _ = ssh.ParsePublicKey(blob)
	}
	return marker, fields[0], key
}

func matchHost(patterns, name string) bool {
	if hashed, ok := strings.CutPrefix(patterns, "|1|"); ok {
		salt64, sum, _ := strings.Cut(hashed, "|")
		salt, _ := base64.StdEncoding.DecodeString(salt64)
		mac := hmac.New(sha1.New, salt)
		mac.Write([]byte(name))
		return base64.StdEncoding.EncodeToString(mac.Sum(nil)) == sum
	}
	matched := false
	for pattern := range strings.SplitSeq(strings.ToLower(patterns), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if wildcard(pattern, name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// trusted returns the plain keys that the host may show.
func (k *knownHosts) trusted() []knownKey {
	if len(k.keys) > 0 {
		return k.keys
	}
	return k.portless
}

// prefer puts first the algorithms that we can verify. Otherwise a server with
// several keys may show one that is not recorded, and look like an impostor.
func (k *knownHosts) prefer(algorithms []string) []string {
	rank := func(algorithm string) int {
		if strings.Contains(algorithm, "-cert-") {
			if len(k.authorities) > 0 {
				return 0
			}
			return 4
		}
		if strings.HasPrefix(algorithm, "rsa-sha2-") {
			algorithm = ssh.KeyAlgoRSA
		}
		switch {
		case slices.ContainsFunc(k.trusted(), func(e knownKey) bool { return e.key.Type() == algorithm }):
			return 1
		case algorithm == ssh.KeyAlgoED25519:
			return 2 // the fingerprint that ssh will show the user
		}
		return 3
	}
	slices.SortStableFunc(algorithms, func(a, b string) int { return rank(a) - rank(b) })
	return algorithms
}

// check is an ssh.HostKeyCallback.
func (k *knownHosts) check(_ string, _ net.Addr, key ssh.PublicKey) error {
	shown := []ssh.PublicKey{key}
	cert, _ := key.(*ssh.Certificate)
	if cert != nil {
		key = cert.Key
		shown = append(shown, key, cert.SignatureKey)
	}
	for _, key := range shown {
		if e := find(k.revoked, key); e != nil {
			return hostKeyError(fmt.Sprintf("the host key of %s is revoked at %s:%d; give the host a new key", k.config.keyName(), e.file, e.line))
		}
	}
	if find(k.trusted(), key) != nil {
		return nil
	}
	if cert != nil && cert.CertType == ssh.HostCert && find(k.authorities, cert.SignatureKey) != nil {
		if err := new(ssh.CertChecker).CheckCert(k.config.keyHost(), cert); err != nil {
			return hostKeyError(fmt.Sprintf("the host certificate of %s is not valid (%s); renew it", k.config.keyName(), brief(err.Error())))
		}
		return nil
	}
	return k.refusal(" (" + ssh.FingerprintSHA256(key) + ")")
}

// refusal explains a key that is not trusted, with the command that fixes it.
func (k *knownHosts) refusal(fingerprint string) error {
	c := k.config
	files := c.fileList("userknownhostsfile")
	accept := slices.Concat([]string{"ssh"}, c.home.configArgs(), []string{"-o", "StrictHostKeyChecking=ask"})
	if c.home.moved != "" && len(files) > 0 {
		accept = append(accept, "-o", "UserKnownHostsFile="+configQuote(files[0]))
	}
	if c.enabled("nohostauthenticationforlocalhost") {
		accept = append(accept, "-o", "NoHostAuthenticationForLocalhost=no")
	}
	fix := commandLine(slices.Concat(accept, c.endpoint.args(), []string{"exit"}))
	if len(k.keys) > 0 {
		old := k.keys[0]
		return hostKeyError(fmt.Sprintf("the host key of %s has changed%s and does not match known_hosts: this may be an attack.\nIf you expected it, run: %s && %s",
			c.keyName(), fingerprint, commandLine([]string{"ssh-keygen", "-R", c.keyName(), "-f", old.file}), fix))
	}
	step := "Check its fingerprint and accept it with: "
	if len(files) == 0 || files[0] == os.DevNull {
		step = "Remove this host's UserKnownHostsFile from the SSH config, then accept the key with: "
	}
	return hostKeyError(fmt.Sprintf("unknown host key for %s%s: it is not in known_hosts.\n%s%s", c.keyName(), fingerprint, step, fix))
}

type hostKeyError string

func (e hostKeyError) Error() string { return string(e) }

func find(entries []knownKey, key ssh.PublicKey) *knownKey {
	for i, e := range entries {
		if sameKey(e.key, key) {
			return &entries[i]
		}
	}
	return nil
}

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }
