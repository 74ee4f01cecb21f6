package stack

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// template is what a project's files say with their variables still in them. It is gathered
// while they are checked, since Compose before version 5 garbles what it does not interpolate.
type template struct {
	// texts has what every file says of a service's setting. An entry of a map is named like environment.MODE.
	texts map[setting]string
	// bases has the services that each one extends.
	bases map[string][]string
	// volumes is the declarations of volumes, secrets and configs.
	volumes string
	// defined has the variables that Compose is given.
	defined map[string]definition
}

type definition struct {
	empty     bool
	fallbacks []fallback
}

// fallback is the default that stands in for a variable. It is nested if it starts with another variable.
type fallback struct {
	variable, text string
	nested         bool
}

// maxFallbacks keeps variables that are made of each other from multiplying.
const maxFallbacks = 16

type setting struct{ service, name string }

// flatten resolves the aliases of a node that has been decoded once before.
func flatten(node yaml.Node) string {
	var value any
	_ = node.Decode(&value)
	return fmt.Sprint(value)
}

func (t *template) addService(service string, keys map[string]yaml.Node) {
	for key, node := range keys {
		if key != "labels" {
			t.texts[setting{service, key}] += flatten(node)
		}
	}
	// Each of these has two forms, and only one decodes.
	for _, key := range []string{"environment", "labels"} {
		var list []string
		var entries map[string]*string
		node := keys[key]
		_, _ = node.Decode(&list), node.Decode(&entries)
		for name, value := range entries {
			if value != nil {
				name += "=" + *value
			}
			list = append(list, name)
		}
		for _, item := range list {
			t.addEntry(service, key, item)
		}
	}
	var base struct{ Service string }
	node := keys["extends"]
	_, _ = node.Decode(&base), node.Decode(&base.Service)
	t.bases[service] = append(t.bases[service], base.Service)
}

func (t *template) addEntry(service, key, item string) {
	if name, value := cutEntry(item); strings.Contains(name, "$") {
		t.texts[setting{service, key}] += name
	} else if strings.Contains(value, "$") {
		t.texts[setting{service, key + "." + name}] += value
	}
}

// cutEntry reads NAME=VALUE. A name alone takes the variable of that name, if there is one.
func cutEntry(item string) (name, value string) {
	name, value, given := strings.Cut(item, "=")
	if !given {
		value = "${" + name + "-}"
	}
	return name, value
}

// envEntries returns the lines of an env file, as NAME=VALUE or NAME.
func envEntries(data []byte) (items []string) {
	for _, match := range regexp.MustCompile(`(?m)^\x{feff}?[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t\r]*(?:([=:])(.*)|$)`).FindAllStringSubmatch(string(data), -1) {
		items = append(items, match[1]+strings.Replace(match[2], ":", "=", 1)+match[3])
	}
	return items
}

// define takes NAME=VALUE from where Compose gets its variables.
func (t *template) define(items []string) {
	for _, item := range items {
		name, value := cutEntry(item)
		value, _, _ = strings.Cut(value, " #")
		t.defined[name] = definition{empty: strings.Trim(value, " \t\r\"'") == "", fallbacks: t.fallbacks(value)}
	}
}

// variables matches an escaped dollar, or a variable with its operator and the start of its default.
var variables = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\$|\$(\{?\w+)(?:(:?[-+])([^$}]*))?`)
})

// fallbacks returns the defaults that a text comes to rest on.
func (t *template) fallbacks(text string) (list []fallback) {
	for _, at := range variables().FindAllStringSubmatchIndex(text, -1) {
		if at[2] < 0 {
			continue
		}
		name, braced := strings.CutPrefix(text[at[2]:at[3]], "{")
		d, defined := t.defined[name]
		list = append(list, d.fallbacks[:min(len(d.fallbacks), maxFallbacks)]...)
		if !braced || at[4] < 0 || defined && (!d.empty || text[at[4]] != ':') {
			continue
		}
		f := fallback{variable: name}
		if text[at[5]-1] == '-' {
			f.text = text[at[6]:at[7]]
			f.nested = f.text == "" && strings.HasPrefix(text[at[7]:], "$")
		}
		list = append(list, f)
	}
	return list
}

// text returns all that may go into a service's setting.
func (t *template) text(service, name string) string {
	var texts []string
	if name == "volumes" {
		texts = []string{t.volumes}
	}
	for i, line := 0, []string{service}; i < len(line); i++ {
		texts = append(texts, t.texts[setting{line[i], name}])
		for _, base := range t.bases[line[i]] {
			if !slices.Contains(line, base) {
				line = append(line, base)
			}
		}
	}
	return strings.Join(texts, " ")
}
