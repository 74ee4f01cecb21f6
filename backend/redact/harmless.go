package redact

import "strings"

const (
	nothing = " true false yes no on off null nil none undefined empty unset enabled disabled required optional" +
		" <nil> <none> <empty> <redacted> <hidden> [filtered] [redacted] [hidden] redacted (null) "
	// After "password:", one of these starts a sentence.
	prose = " a an the is are was were has have must should can cannot could does did to for from in of or and with as" +
		" if not no it this that you please see use flag option argument requires instead invalid missing expired" +
		" incorrect wrong bad unknown unexpected unable failed failure error denied refused permission access" +
		" connection context timeout timed open read write dial get post exit eof too already authentication" +
		" unauthorized forbidden ok done started stopped restarted removed running exited created paused restarting" +
		" healthy unhealthy dead protected container host ssh "
	// These are passwords too often, and words too often, to mask wherever they appear.
	ordinary = " root admin administrator user username guest test testing demo example default local localhost" +
		" password passwd pass secret secrets token private public master server client docker database service" +
		" development production staging debug info error system manager postgres postgresql mysql mariadb mongo" +
		" mongodb redis rabbitmq elastic minio grafana wordpress nextcloud laravel symfony drupal django keycloak" +
		" oracle nginx apache ubuntu vagrant basic bearer trust always never random value string hello "
	imageTags = " latest stable edge main master dev develop prod test local alpine slim nightly lts ro rw "
	rootDirs  = " run etc var home root opt usr tmp srv mnt data app certs config secrets users "
)

// harmless reports whether value is no secret although its name is of kind k.
func harmless(k kind, value string) bool {
	switch {
	case k == public, strings.Trim(value, "* ") == "", strings.HasPrefix(value, Mask):
		return true
	case listed(nothing, value), isReference(value), isPath(value, k != password):
		return true
	case k == password:
		return false
	case all(value, isDigit):
		return len(value) < 6 || k == doubtful && len(value) < 10
	}
	// A URL's own secrets are found by their shape.
	return k == doubtful && (strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://"))
}

// isReference recognises $NAME, ${NAME} and $(command). A default, as in
// ${NAME:-x}, may be the secret.
func isReference(v string) bool {
	if strings.HasPrefix(v, "%env(") && strings.HasSuffix(v, ")%") { // Symfony
		return true
	}
	name, ok := strings.CutPrefix(v, "$")
	if !ok {
		return false
	}
	switch name = strings.TrimPrefix(name, "$"); at(name, 0) {
	case '(':
		return strings.HasPrefix(name, "(cat") || strings.HasPrefix(name, "(<")
	case '{':
		return strings.HasSuffix(name, "}") && all(name[1:len(name)-1], isWord)
	}
	return all(name, func(c byte) bool { return isUpper(c) || isDigit(c) || c == '_' }) &&
		strings.Contains(name, "_") && classify(name) != public ||
		listed(" password pass token secret key ", name) && all(name, isUpper)
}

// isPath tells a file name from base64 that happens to start with a slash.
func isPath(v string, anyRoot bool) bool {
	rest, ok := strings.CutPrefix(strings.TrimLeft(v, ".~"), "/")
	if !ok || !all(rest, func(c byte) bool { return isWord(c) || c == '/' || c == ':' }) {
		return false
	}
	dir, _, _ := strings.Cut(rest, "/")
	return listed(rootDirs, dir) || anyRoot && count(rest, isUpper) == 0
}

// isTag recognises what follows the colon of an image or an address.
func isTag(v string) bool {
	word := v[:skip(v, 0, isAlnum)]
	number := strings.TrimPrefix(word, "v")
	return listed(imageTags, word) && all(v, isWord) || number != "" && len(number) <= 5 && all(number, isDigit)
}

// isOrdinary reports whether v is too likely to turn up by chance to be masked
// wherever it does.
func isOrdinary(v string) bool {
	return len(v) < 4 || len(v) < 6 && (all(v, isDigit) || all(v, isLower)) ||
		listed(ordinary, v) || listed(prose, v) || harmless(password, v) || isPath(v, true) ||
		strings.Contains(Mask, v)
}
