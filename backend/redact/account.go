package redact

import "strings"

// namesAccounts reports whether a variable may list users with their passwords,
// as SFTP_USERS and Samba's USER2 do.
func namesAccounts(name string) bool {
	for isDigit(at(name, len(name)-1)) {
		name = name[:len(name)-1]
	}
	return strings.HasSuffix(name, "USERS") || strings.HasSuffix(name, "USER") || strings.HasSuffix(name, "ACCOUNTS")
}

// accounts masks the passwords of user:password[:uid…] and user;password entries,
// given the end of the name that they follow.
func (s *scanner) accounts(name string, end int) int {
	line := s.line
	i := skipQuote(line, end)
	if at(line, i) == ':' {
		i = skip(line, i+1, isSpace)
	} else if i++; at(line, i-1) != '=' {
		return 0
	}
	next := 0
	for i = skipQuote(line, i); ; i++ {
		sep := skip(line, i, func(c byte) bool { return isWord(c) || c == '@' && at(line, i) != '@' })
		if sep == i || !oneOf(at(line, sep), ":;") || strings.HasPrefix(line[sep:], "://") || startsPair(line, sep+1) && line[sep] == ';' {
			return next
		}
		stop := s.accountEnd(sep + 1)
		secret, _, _ := strings.Cut(line[sep+1:stop], line[sep:sep+1])
		// One user and a colon is mostly user:group, and several with semicolons a list.
		likely := strings.HasSuffix(name, "S") == (line[sep] == ':') && !isDigit(line[i])
		if next = sep + 1; (likely || mixed(secret) && secret != line[i:sep]) && !harmless(password, secret) {
			s.add(sep+1, sep+1+len(secret))
		} else if len(secret) > maxHarmless {
			return stop
		}
		if i = stop; !oneOf(at(line, i), " ,|") {
			return max(next, stop)
		}
	}
}

func (s *scanner) accountEnd(i int) int {
	line := s.line
	for ; i < len(line) && !isSpace(line[i]); i++ {
		if next := skipQuote(line, i); next > i && endsValue(line, next) ||
			oneOf(line[i], ",|") && at(line, skip(line, i+1, isWord)) == ':' {
			break
		}
	}
	return i
}

// sambaUser returns where the password starts in user;password, or 0.
func sambaUser(v string) int {
	if n := skip(v, 0, isWord); n > 0 && at(v, n) == ';' && n+1 < len(v) && !isSpace(v[n+1]) {
		return n + 1
	}
	return 0
}

// oracleLogin masks the password of user/password@database at from.
func (s *scanner) oracleLogin(from int) int {
	near := s.line[:min(len(s.line), from+maxHarmless)]
	slash := skip(near, from, func(c byte) bool { return isWord(c) || oneOf(c, "#$[]") })
	if at(near, slash) == '\\' {
		slash++
	}
	if slash == from || at(near, slash) != '/' {
		return 0
	}
	if host := hostAt(near, slash+1); host > 0 && !harmless(password, near[slash+1:host]) {
		return s.add(slash+1, host)
	}
	return 0
}
