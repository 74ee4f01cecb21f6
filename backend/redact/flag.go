package redact

import "strings"

// flagUse is how a command takes a secret through an option with no telling name.
type flagUse uint8

const (
	noSecret flagUse = iota
	attached         // mysql -pSECRET; after a space comes the database
	either           // redis-cli -a SECRET
	userPair         // curl -u user:SECRET
)

func commandFlag(command, flag string) flagUse {
	switch {
	case len(command) < 3 || !isLower(command[0]):
	case flag == "-p" && (strings.HasPrefix(command, "mysql") || strings.HasPrefix(command, "mariadb")):
		return attached
	case flag == "-p" && listed(" sshpass login mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh ", command),
		flag == "-a" && listed(" redis-cli valkey-cli keydb-cli redis-benchmark ", command),
		flag == "-P" && listed(" sqlcmd bcp mosquitto_pub mosquitto_sub ipmitool ", command), //nolint:misspell // The broker's name.
		flag == "-w" && strings.HasPrefix(command, "ldap"):
		return either
	case command == "curl" && listed(" -u --user --proxy-user ", flag):
		return userPair
	}
	return noSecret
}

// splitFlag parts an option that commandFlag may know from a value joined to it.
func splitFlag(arg string) (flag string, valueAt int, ok bool) {
	if len(arg) >= 2 && arg[0] == '-' && oneOf(arg[1], "paPwuU") {
		return arg[:2], 2, true
	}
	flag, _, _ = strings.Cut(arg, "=")
	return flag, min(len(flag)+1, len(arg)), flag == "--user" || flag == "--proxy-user"
}

// dashed handles a word that starts with a dash.
func (s *scanner) dashed(start, end int) int {
	line := s.line
	word := line[start:end]
	if strings.HasPrefix(word, "---") {
		return s.armour(start, end)
	}
	// The next argument, in a command line or in an array of strings.
	next := skip(line, end, isSpace)
	if i := skipQuote(line, end); i > end && at(line, i) == ',' {
		if i = skip(line, i+1, isSpace); skipQuote(line, i) > i {
			next = i
		}
	}
	spaced := next > end && at(line, skipQuote(line, next)) != '-'

	if flag, n, ok := splitFlag(word); ok {
		from := start + n
		if at(line, from) == '=' && len(flag) > 2 {
			from++
		}
		joined := from != end || next == end
		if !joined {
			from = next
		}
		switch use := s.flagUse(start, flag); {
		case use == userPair:
			return s.userPair(from)
		case use == attached && joined, use == either && (joined || spaced):
			return s.value(password, from, bounds{})
		}
	}
	if k := classify(word); k != public && spaced {
		return s.value(k, next, bounds{name: word, sentence: listed(prose, line[next:skip(line, next, isWord)])})
	}
	return 0
}

// flagUse looks back from a flag for a command that takes a secret through it.
func (s *scanner) flagUse(i int, flag string) flagUse {
	command := s.line[max(0, i-256):i]
	command = command[max(strings.LastIndex(command, "&& "), strings.LastIndex(command, "; "), strings.LastIndex(command, "| "))+1:]
	for j := 0; j < len(command); j++ {
		end := skip(command, j, isWord)
		if use := commandFlag(command[j:end], flag); use != noSecret && !oneOf(at(command, end), ":/=") {
			return use
		}
		j = end
	}
	return noSecret
}

func (s *scanner) userPair(from int) int {
	open := skipQuote(s.line, from)
	end := s.bareEnd(open, bounds{})
	if open > from {
		end = closingQuote(s.line, open, s.line[open-1], open-1-from)
	}
	if user, secret, ok := strings.Cut(s.line[open:end], ":"); ok && !harmless(password, secret) {
		return s.add(open+len(user)+1, end)
	}
	return 0
}
