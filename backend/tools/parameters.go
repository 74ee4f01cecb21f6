package tools

import (
	"reflect"
	"strconv"
	"strings"
)

// Parameter is a field of a tool's input struct, described by its tags: json, help,
// required, default, range ("1-2000") and enum ("a,b").
type Parameter struct {
	Name, Type, Help string
	Required         bool
	Default          string
	Enum             []string
	// Min and Max bound an integer.
	Min, Max int

	index []int
}

func parametersOf(input reflect.Type) []Parameter {
	var parameters []Parameter
	for _, field := range reflect.VisibleFields(input) {
		if field.Anonymous {
			continue
		}
		p := Parameter{
			Name: field.Tag.Get("json"), Type: typeName(field.Type), Help: field.Tag.Get("help"),
			Required: field.Tag.Get("required") != "", Default: field.Tag.Get("default"), index: field.Index,
		}
		if enum := field.Tag.Get("enum"); enum != "" {
			p.Enum = strings.Split(enum, ",")
		}
		low, high, _ := strings.Cut(field.Tag.Get("range"), "-")
		p.Min, _ = strconv.Atoi(low)
		p.Max, _ = strconv.Atoi(high)
		parameters = append(parameters, p)
	}
	return parameters
}

func typeName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return map[reflect.Kind]string{reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean", reflect.Slice: "array"}[t.Kind()]
}
