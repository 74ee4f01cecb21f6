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

// flagLetters are the short options through which some command takes a secret.
const flagLetters = "paPwu"

// secretFlag returns the letter of the option through which a command takes a secret.
func secretFlag(command string) (letter byte, use flagUse) {
	switch {
	case len(command) < 3 || !isLower(command[0]):
	case strings.HasPrefix(command, "mysql"), strings.HasPrefix(command, "mariadb"):
		return 'p', attached
	case listed(" sshpass login mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh ", command):
		return 'p', either
	case listed(" redis-cli valkey-cli keydb-cli redis-benchmark ", command):
		return 'a', either
	case listed(" sqlcmd bcp mosquitto_pub mosquitto_sub ipmitool ", command): //nolint:misspell // The broker's name.
		return 'P', either
	case strings.HasPrefix(command, "ldap"):
		return 'w', either
	case command == "curl", command == "samba.sh":
		return 'u', userPair
	}
	return 0, noSecret
}

// flagLetter returns the letter of flagLetters that flag stands for, or 0.
func flagLetter(flag string) byte {
	switch {
	case flag == "-U", flag == "--user", flag == "--proxy-user":
		return 'u'
	case len(flag) == 2 && oneOf(flag[1], flagLetters):
		return flag[1]
	}
	return 0
}

// splitFlag parts an option that secretFlag may know from a value joined to it.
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
		case use == userPair, flag == "-u" && isQuote(at(line, skipQuote(line, from)-1)) && sambaUser(line[skipQuote(line, from):]) > 0:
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

// commands is what a line has shown so far of commands that take a secret.
type commands struct {
	read int // each byte is read once, however many flags follow
	last [len(flagLetters)]struct {
		start int
		use   flagUse
	}
}

// flagUse looks back from a flag for a command that takes a secret through it.
func (s *scanner) flagUse(i int, flag string) flagUse {
	const reach = 256
	line, c := s.line[:i], &s.commands
	for j := max(c.read, i-reach); j < i; {
		end := skip(line, j, isWord)
		if letter, use := secretFlag(line[j:end]); use != noSecret && !oneOf(at(line, end), ":/=") {
			last := &c.last[strings.IndexByte(flagLetters, letter)]
			last.start, last.use = j, use
		}
		if at(line, j+1) == ' ' && (line[j] == ';' || line[j] == '|' || line[j] == '&' && at(line, j-1) == '&') {
			clear(c.last[:])
		}
		j = max(end, j+1)
	}
	c.read = i
	if last := c.last[strings.IndexByte(flagLetters, flagLetter(flag))]; last.start >= i-reach {
		return last.use
	}
	return noSecret
}

// userPair masks the password of user:password or user;password.
func (s *scanner) userPair(from int) int {
	open := skipQuote(s.line, from)
	sep := strings.IndexAny(s.line[open:min(len(s.line), open+maxHarmless)], ":;")
	if sep < 0 {
		return 0
	}
	var end int
	if open > from {
		end = closingQuote(s.line, open, s.line[open-1], open-1-from)
	} else {
		end = s.bareEnd(open, bounds{})
	}
	if start := open + sep + 1; start < end && !harmless(password, s.line[start:end]) {
		return s.add(start, end)
	}
	return 0
}
