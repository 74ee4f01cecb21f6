package redact

import "strings"

// kind is how surely a name announces a secret, and what sort.
type kind uint8

const (
	public   kind = iota
	doubtful      // key, auth, TOKEN_FOR_CI: the value decides
	token         // made by a machine, so never a short number or a sentence
	cookie        // a list of pairs
	password      // chosen by a person, so it can be anything
)

const (
	// A name that ends in one of these tells about a secret and holds none.
	aboutSecret = " file files filename path paths dir directory folder location url uri endpoint host hostname port" +
		" addr address server service id ids name names user username email type kind format mode method algorithm" +
		" alg algo encryption encoder scheme provider backend driver store source header prefix suffix field param" +
		" length len size bits count total limit min max used usage ttl timeout lifetime age interval duration" +
		" expiry expire expires expiration at time date days hours minutes seconds ms version enabled disabled" +
		" required policy authentication auth stdin command cmd helper ref arn alias issuer audience scope fingerprint" +
		" status state error err valid changed reset rotation region env var label labels rounds "
	// KEY after one of these is an index or is meant to be seen.
	publicKey = " public pub publishable site gpg pgp apt primary foreign unique sort partition shard routing cache" +
		" idempotency sandbox object s3 row index lookup group map hot short detach translation duplicate message "
	secretKey = " api app access secret private priv master encryption signing license licence auth client account" +
		" session shared preshared admin service ssh deploy hmac jwt "
	// A name that starts with one of these is a switch or a quantity.
	switches     = " no ask skip has is max min num "
	notPasswords = " bypass compass surpass overpass underpass trespass encompass multipass lowpass highpass askpass "
	notKeys      = " monkey donkey turkey hockey jockey whiskey hotkey pubkey publickey sitekey valkey subkey "
)

// SecretName reports whether a variable, label, flag or field of this name
// holds a secret: PGPASSWORD and apiKey do, KEYCLOAK_URL and PWD do not.
func SecretName(name string) bool { return classify(name) != public }

func classify(name string) kind {
	if !mayBeSecret(name) || name == "PWD" || name == "OLDPWD" {
		return public
	}
	var (
		found      kind
		prev, last string
		anywhere   bool // the word that was found counts before other words too
	)
	for word, i := nextWord(name, 0); word != ""; word, i = nextWord(name, i) {
		if last == "" && listed(switches, word) && i < len(name) && !strings.Contains(name, "_") {
			return public
		}
		prev, last = last, word
		k, strong := classifyWord(prev, word)
		switch {
		case k != public:
			found, anywhere = k, strong
		case found != public && listed(" value hash phrase base base64 b64 data string confirmation confirm ", word):
		case !anywhere || at(name, i-len(word)-1) == '.':
			// The leading parts of a dotted name are a namespace.
			found = public
		default:
			found = doubtful
		}
	}
	switch {
	case strings.EqualFold(last, "id") && strings.EqualFold(prev, "secret"): // Vault's AppRole
		return token
	case found != public && !strings.EqualFold(last, "auth") && listed(aboutSecret, last):
		return public
	}
	return found
}

// classifyWord judges one word of a name, given the word before it.
func classifyWord(prev, word string) (k kind, anywhere bool) {
	ends := func(suffixes ...string) bool {
		for _, s := range suffixes {
			if hasSuffixFold(word, s) {
				return true
			}
		}
		return false
	}
	switch {
	case ends("password", "passwords", "passwd", "passphrase", "passcode"):
		return password, true
	case ends("pass", "pwd") && !listed(notPasswords, word), listed(" pw rootpw bindpw masterauth psk ", word):
		if listed(" proxy fastcgi uwsgi grpc first second ", prev) {
			return public, false
		}
		return password, isUpper(at(word, 1))
	case ends("secret", "token", "credential", "credentials"), listed(" creds secretkey apikey ", word):
		return token, true
	case ends("key", "keys") && !listed(notKeys, word):
		switch stem := word[:strings.LastIndexAny(word, "kK")]; {
		case stem == "" && listed(publicKey, prev):
			return public, false
		case listed(secretKey, stem), stem == "" && listed(secretKey, prev):
			return token, true
		}
		return doubtful, isUpper(at(word, 1))
	case listed(" authorization jwt bearer phpsessid jsessionid ", word):
		return token, false
	case strings.EqualFold(word, "claim") && strings.EqualFold(prev, "plex"):
		return token, false
	case strings.EqualFold(word, "pat") && prev != "": // GH_PAT, a personal access token
		return token, false
	case listed(" cookie cookies ", word):
		return cookie, false
	case listed(" auth basicauth tokens secrets salt passwordsalt sig signature ", word):
		return doubtful, false
	}
	return public, false
}

// nextWord returns the first word of name from i on, and its end. Words are
// letters, parted by anything else or by camel case.
func nextWord(name string, i int) (string, int) {
	for i < len(name) && !isLetter(name[i]) {
		i++
	}
	end := skip(name, i, isUpper)
	switch {
	case end-i <= 1:
		end = skip(name, end, isLower)
	case isLower(at(name, end)) && isLower(at(name, end+1)):
		if rest := skip(name, end, isLower); !listed(" password pass token secret key ", name[end:rest]) {
			end-- // APIKey, but not DBpassword
		}
	}
	return name[i:end], end
}

// mayBeSecret rejects most names at once: they lack the letters of every word
// that classifyWord knows.
func mayBeSecret(name string) bool {
	const (
		a, b, c, d, e, g, h, i = 1 << 1, 1 << 2, 1 << 3, 1 << 4, 1 << 5, 1 << 7, 1 << 8, 1 << 9
		j, k, l, n, o, p, r, s = 1 << 10, 1 << 11, 1 << 12, 1 << 14, 1 << 15, 1 << 16, 1 << 18, 1 << 19
		t, u, w, x, y          = 1 << 20, 1 << 21, 1 << 23, 1 << 24, 1 << 25
	)
	var letters uint32 // bit n is the nth letter of the alphabet
	for _, ch := range view(name) {
		letters |= uint32(ch>>6&1) << (ch & 31)
	}
	has := func(set uint32) bool { return letters&set == set }
	return has(p|a|s) || has(p|w) || has(p|s|k) || has(k|e|y) || has(t|o|k|e|n) || has(s|e|c|r|t) || has(c|r|e|d) ||
		has(a|u|t|h) || has(j|w|t) || has(b|e|a|r) || has(s|e|i|d) || has(c|o|k|i|e) || has(s|a|l|t) || has(s|i|g) ||
		has(p|l|e|x|c) || hasSuffixFold(name, "pat")
}
