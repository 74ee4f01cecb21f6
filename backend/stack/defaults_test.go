package stack

import (
	"slices"
	"testing"

	"gotest.tools/v3/assert"
)

func TestADefaultIsBlamedOnlyWhereTheValuesPart(t *testing.T) {
	tmpl := (&source{}).newScan().template
	tmpl.define(envEntries([]byte("\ufeffexport SET=x\r\nEMPTY='' # fill in\r\nBUILT=${FROM:-free}\r\n")))
	for _, c := range []struct {
		setting, text, has, next string
		blamed                   bool
	}{
		{"image", "app:${TAG:-1}", "app:1.5", "app:1", true},
		{"image", "app:${TAG:-1}", "app:21", "app:1", true},
		{"image", "app:${EMPTY:-1}", "app:2", "app:1", true},
		{"image", "app:${EMPTY-1}", "app:2", "app:", false},
		{"image", "app:$BUILT", "app:gold", "app:free", true},
		{"image", "app:${TAG:-${SET}}", "app:2", "app:x", true},
		{"image", "app${TAG:+-debug}", "app-debug", "app", true},
		{"image", "app:$${TAG:-1}", "app:2", "app:1", false},
		{"image", "${REGISTRY:-hub}/app:${SET}", "hub/app:w", "hub/app:x", false},
		{"image", "${REGISTRY:-hub}/app:${SET}", "own/app:w", "hub/app:x", true},
		{"image", "${PREFIX:-}app:${SET}", "app:w", "app:x", false},
		{"environment.URL", "pg://${ROLE:-app}:${SET}@db/app", "pg://app:w@db/app", "pg://app:x@db/app", false},
		{"environment.LEVEL", "${LEVEL:-info} debug", "info", "debug", false},
		{"ports", "${SET:-80}:80 ${VITE:-5173}:5173", "80", "90", false},
		{"volumes", "${DATA:-./data}:/data", "/mnt/app/data", "/srv/app/data", true},
		{"volumes", "${DATA:-./data}:/data ./conf2:/etc", "/srv/app/conf", "/srv/app/conf2", false},
	} {
		explains := func(f fallback) bool { return f.explains(difference{c.setting, c.has, c.next}) }
		assert.Check(t, slices.ContainsFunc(tmpl.fallbacks(c.text), explains) == c.blamed, "%+v", c)
	}
}
