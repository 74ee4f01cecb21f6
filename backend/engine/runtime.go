package engine

import (
	"regexp"
	"strings"
	"sync"
)

var runtimeLayers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^.*(?:unable to start container process|during container init|container init caused|container process caused|on endpoint \S+ \(\w+\)):? `)
})

// RuntimeCause returns why a process could not start, without the layers that the error passed through on its way up.
func RuntimeCause(message string) string {
	return strings.TrimSuffix(runtimeLayers().ReplaceAllString(strings.TrimSpace(message), ""), ": unknown")
}
