package extension

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"mcpops/backend/assistant"
	"mcpops/backend/audit"
	"mcpops/backend/hosts"
	"mcpops/backend/policy"
	"mcpops/backend/servers"
)

// TestTypeScript keeps the page's types in step with these. `make docs` writes them anew.
func TestTypeScript(t *testing.T) {
	g := generator{t: t, declared: map[string]string{}}
	for _, response := range []any{
		Failure{},
		Grant{},
		Launch{},
		Changed{},
		HostList{},
		ProjectList{},
		PoolList{},
		Notice{},
		SessionList{},
		RunResult{},
		Chunk{},
		ServerList{},
		TestStep{},
		AuditPage{},
		Connections{},
		Connected{},
	} {
		g.name(reflect.TypeOf(response))
	}
	g.request = true
	for _, request := range []any{Handoff{}, hosts.Change{}, SessionRequest{}, RunRequest{}, ContinueRequest{}, ServerChange{}, NewServer{}} {
		g.name(reflect.TypeOf(request))
	}
	parts := []string{"// Generated from extension/types.go by `make docs`. Do not edit.\n"}
	for _, name := range slices.Sorted(maps.Keys(g.declared)) {
		parts = append(parts, g.declared[name])
	}
	path, err := filepath.Abs("../ui/src/api/types.gen.ts")
	assert.NilError(t, err)
	golden.Assert(t, strings.Join(parts, "\n"), path)
}

var renamed = map[reflect.Type]string{
	reflect.TypeFor[hosts.Change]():     "HostChange",
	reflect.TypeFor[assistant.Status](): "Assistant",
	reflect.TypeFor[servers.Value]():    "ServerValue",
}

var unions = map[reflect.Type]string{
	reflect.TypeFor[policy.Access](): union(policy.Levels()...),
	reflect.TypeFor[audit.Outcome](): union(audit.Outcomes()...),
	reflect.TypeFor[Topic]():         union(topicHosts, topicSessions, topicServers, topicAudit, topicConnect),
	reflect.TypeFor[HostState]():     union(hostOff, hostChecking, hostUp, hostDown),
	reflect.TypeFor[FailureCode]():   union(codeInvalid, codeUnauthorized, codeRefused, codeNotFound, codeExists, codeConfig, codeFailed, codeInternal),
}

func union[T ~string](words ...T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%q", words), "[]"), " ", " | ")
}

type generator struct {
	t        *testing.T
	declared map[string]string
	// request is set for types that the page sends, in which whatever can be nil can be left out.
	request bool
}

// name returns what TypeScript calls a type, and declares it if need be.
func (g generator) name(t reflect.Type) string {
	name := cmp.Or(renamed[t], t.Name())
	switch kind := t.Kind(); {
	case unions[t] != "":
		g.declared[name] = fmt.Sprintf("export type %s = %s;\n", name, unions[t])
		return name
	case kind == reflect.String, t == reflect.TypeFor[time.Time]():
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Int, kind == reflect.Int64, kind == reflect.Float64:
		return "number"
	case kind == reflect.Pointer:
		return g.name(t.Elem())
	case kind == reflect.Slice:
		return g.name(t.Elem()) + "[]"
	default:
		g.declared[name] = fmt.Sprintf("export interface %s {\n%s}\n", name, g.fields(t))
		return name
	}
}

func (g generator) fields(t reflect.Type) string {
	var out strings.Builder
	for _, f := range reflect.VisibleFields(t) {
		key, option, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous || !f.IsExported() || key == "-" {
			continue
		}
		assert.Assert(g.t, key != "", "%s.%s has no json tag", t, f.Name)
		nilable := f.Type.Kind() == reflect.Pointer || f.Type.Kind() == reflect.Slice && !strings.HasPrefix(f.Type.Name(), "List[")
		assert.Assert(g.t, !nilable || g.request || option == "omitempty", "%s.%s could be null", t, f.Name)
		if nilable || option == "omitempty" {
			key += "?"
		}
		fmt.Fprintf(&out, "  %s: %s;\n", key, g.name(f.Type))
	}
	return out.String()
}
