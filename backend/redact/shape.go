package redact

import (
	"encoding/base64"
	"strings"
)

// minToken is the length of the shortest token that is known by its prefix.
const minToken = 20

// token looks in a long word for a token of a well-known format.
func (s *scanner) token(start, end int) int {
	line := s.line
	first := start
	switch at(line, start-1) {
	case '\\': // \n
		first++
	case '%': // %3D
		first += 2
	case ':': // Telegram's 123456:AA…
		if isDigit(at(line, start-2)) && end-start >= 34 && end-start <= 36 && strings.HasPrefix(line[start:], "AA") {
			return s.add(start, end)
		}
	}
	for i := start; i <= end-minToken; i++ {
		if i != start && i != first && isAlnum(line[i-1]) || !isToken(line[i:min(end, i+128)]) {
			continue
		}
		if strings.HasPrefix(line[i:], encodedArmour) {
			return s.add(i, skip(line, i, isBase64))
		}
		return s.add(i, i+len(strings.TrimRight(line[i:end], ".")))
	}
	return 0
}

// encodedArmour is "-----BEGIN" in base64, as kubeconfigs and CI variables hold keys.
const encodedArmour = "LS0tLS1CRUdJT"

// isToken judges the start of a word. A prefix alone is not enough, since
// sk-learn-worker-production is a fine name for a container.
func isToken(w string) bool {
	switch w[0] {
	case 'e': // a JWT; its header alone can fill w
		return strings.HasPrefix(w, "eyJ") && (strings.Count(w, ".") >= 2 || strings.Contains(w, ".ey") ||
			len(w) > 100 && (strings.HasPrefix(w, "eyJhbGci") || strings.HasPrefix(w, "eyJ0eXAi") || strings.HasPrefix(w, "eyJraWQi")))
	case 'A':
		if strings.HasPrefix(w, "AKIA") || strings.HasPrefix(w, "ASIA") {
			return skip(w, 0, func(c byte) bool { return isUpper(c) || isDigit(c) }) == 20
		}
	case 'L':
		if !strings.HasPrefix(w, encodedArmour) {
			return false
		}
		head, _ := base64.StdEncoding.DecodeString(w[:min(len(w), 48)&^3])
		return strings.Contains(string(head), "PRIV")
	}
	for _, prefix := range tokenPrefixes {
		if w[0] == prefix[0] && strings.HasPrefix(w, prefix) {
			return looksRandom(w[len(prefix):])
		}
	}
	return false
}

var tokenPrefixes = [...]string{
	"AIza", "GOCSPX-", "ya29.", // Google
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", // GitHub, GitLab
	"dckr_pat_", "dckr_oat_", "SWMTKN-", "SWMKEY-", // Docker
	"xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe-", "xapp-", // Slack
	"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", // Stripe
	"sk-", "gsk_", "hf_", "npm_", "pypi-", "hvs.", "hvb.", "dop_v1_", "doo_v1_", "glsa_",
	"SG.", "shpat_", "shpss_", "sntrys_", "tskey-", "ATATT", "AGE-SECRET-KEY-",
}

// looksRandom reports whether s has a longer run or more capitals than names do.
func looksRandom(s string) bool {
	for i := 0; i < len(s); i++ {
		end := skip(s, i, isAlnum)
		if end-i >= 16 || end-i >= 10 && count(s[i:end], isDigit) >= 9 {
			return true
		}
		i = end
	}
	return len(s) >= 16 && count(s, isUpper) >= 4 && count(s, isLower) > 0
}

// passwordHash handles crypt's $2y$… and htpasswd's {SHA}…, which can be cracked.
// Compose files double each dollar sign.
func (s *scanner) passwordHash(start, end int) int {
	line := s.line
	if !listed(" 1 2a 2b 2x 2y 5 6 y apr1 argon2i argon2id scrypt pbkdf2-sha256 sha ssha ", line[start:end]) {
		return 0
	}
	stop := skip(line, end+1, func(c byte) bool { return isBase64(c) || c == '.' || c == '$' })
	for line[start] == 'a' && at(line, stop) == ',' && at(line, stop+2) == '=' { // Argon2's m=…,t=…,p=…
		stop = skip(line, stop+1, func(c byte) bool { return isBase64(c) || c == '$' })
	}
	if stop-end < 20 {
		return 0
	}
	if at(line, start-2) == '$' {
		start--
	}
	return s.add(start-1, stop)
}

func isBasicAuth(v string) bool {
	pair, err := base64.StdEncoding.DecodeString(v)
	return err == nil && strings.Contains(string(pair), ":") &&
		all(string(pair), func(c byte) bool { return c >= ' ' && c <= '~' })
}
