package redact

import "strings"

// url masks the password of the URL whose scheme is line[start:end]. People do
// not escape passwords, so one may hold any of @ / : ? # and quotes.
func (s *scanner) url(start, end int) int {
	line := s.line
	from := end + len("://")
	if strings.HasPrefix(line[end:], `:\/\/`) {
		from += 2
	} else if !strings.HasPrefix(line[end:], "://") {
		return 0
	}
	if next := s.notification(line[start:end], from); next > 0 {
		return next
	}
	stop := skip(line, from, func(c byte) bool { return !isSpace(c) && !oneOf(c, `:/?#["`) })
	if at(line, stop) != ':' {
		// A lone user name this long is a token, as in a Sentry DSN.
		if user, _, ok := strings.Cut(line[from:stop], "@"); ok && len(user) >= minToken && mixed(user) {
			return s.add(from, from+len(user))
		}
		return from
	}
	if port := skip(line, stop+1, isDigit); port > stop+1 && port-stop <= 6 {
		web := listed(" http https ws wss ", line[start:end])
		if next := at(line, port); next == ',' || web && oneOf(next, `/?#\`) {
			return port
		}
	}
	host := hostAt(line, stop+1)
	if host == 0 {
		return from
	}
	if secret := line[stop+1 : host]; isReference(secret) || strings.HasPrefix(line[host:], "@sha256:") {
		return host
	} else if user := line[from:stop]; len(user) >= minToken && (secret == "" || strings.HasPrefix(secret, "x-oauth") || isToken(user)) {
		s.add(from, stop)
	}
	return s.add(stop+1, host)
}

// notification masks the URLs of Apprise and Shoutrrr, which hold tokens where
// others have a host or a path.
func (s *scanner) notification(scheme string, from int) int {
	const (
		afterHost = " gotify gotifys apprise apprises mmost mmosts mattermost rocketchat hassio hassios bark barks "
		whole     = " slack discord telegram tgram pover pushover pbul pushbullet msteams teams gchat ifttt join prowl" +
			" pagerduty opsgenie twilio sendgrid "
	)
	if scheme == "http" || scheme == "https" {
		return 0
	}
	hosted := listed(afterHost, scheme)
	if !hosted && !listed(whole, scheme) {
		return 0
	}
	end := skip(s.line, from, func(c byte) bool { return !isSpace(c) && !isQuote(c) && !oneOf(c, "?,;<>)]") })
	end = from + len(strings.TrimRight(s.line[from:end], `\.:`))
	if host, _, _ := strings.Cut(s.line[from:end], "/"); hosted && !strings.Contains(host, "@") {
		from = min(end, from+len(host)+1)
	}
	if isReference(s.line[from:end]) {
		return end
	}
	return s.add(from, end)
}

// hostAt returns the place of the @ that ends the password at i, or 0.
func hostAt(line string, i int) (host int) {
	for ; i < len(line) && !isSpace(line[i]); i++ {
		switch c := line[i]; {
		case c == '@' && (host == 0 || line[i-1] != '/'):
			host = i
		case c == ':' && (strings.HasPrefix(line[i:], "://") || strings.HasPrefix(line[i:], `:\/\/`)),
			c == '?' && at(line, skip(line, i+1, isWord)) == '=',
			isQuote(c) && endsValue(line, i+1),
			oneOf(c, ",;&") && host > 0 && startsPair(line, i+1):
			return host
		}
	}
	return host
}

// goDSN handles user:password@tcp(host), given the place of tcp.
func (s *scanner) goDSN(start, end int) {
	if network := s.line[start:end]; at(s.line, start-1) != '@' || network != "tcp" && network != "unix" {
		return
	}
	from := max(0, start-256)
	from += strings.LastIndexAny(s.line[from:start], " \t\"") + 1
	if i := strings.Index(s.line[from:start], "://"); i >= 0 {
		from += i + len("://")
	}
	if user, secret, ok := strings.Cut(s.line[from:start-1], ":"); ok && !harmless(password, secret) {
		s.add(from+len(user)+1, start-1)
	}
}

// webhook masks the path of a chat webhook, which is all that it takes to post.
func (s *scanner) webhook(start, end int) int {
	var path string
	switch s.line[start:end] {
	case "hooks.slack.com":
		path = "/services/"
	case "discord.com", "discordapp.com":
		path = "/api/webhooks/"
	}
	if path == "" || !strings.HasPrefix(s.line[end:], path) {
		return 0
	}
	from := end + len(path)
	return s.add(from, skip(s.line, from, func(c byte) bool { return isWord(c) || c == '/' }))
}
