package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"mcpops/backend/suggest"
)

const maxArgumentBytes = 4 << 20

// arguments are a call's, as they were sent. Models quote numbers and booleans, and send
// null or "" for what they mean to omit: all that can mean only one thing is accepted.
type arguments map[string]json.RawMessage

func parseArguments(raw json.RawMessage) (arguments, error) {
	if len(raw) > maxArgumentBytes {
		return nil, fmt.Errorf("the arguments are over %d MB", maxArgumentBytes>>20)
	}
	var given arguments
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool {
		return string(value) == "null" || string(value) == `""`
	})
	return given, nil
}

// takeHost removes the host argument, which the gate deals with for every tool alike.
func (a arguments) takeHost() (string, error) {
	raw, given := a["host"]
	delete(a, "host")
	host, ok := scalar(raw)
	if given && !ok {
		return "", errors.New("host must be one name")
	}
	return host, nil
}

func (a arguments) decode(parameters []Parameter, into reflect.Value) error {
	names := make([]string, len(parameters))
	for i, p := range parameters {
		names[i] = p.Name
	}
	// An argument that is ignored could be the one that was to make the call harmless.
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown argument %.60q%s", name, suggest.Hint(name, names))
		}
	}
	for _, p := range parameters {
		raw, given := a[p.Name]
		switch {
		case !given && p.Required:
			return fmt.Errorf("%s is required", p.Name)
		case !given && p.Default == "":
			continue
		case !given:
			raw = json.RawMessage(strconv.Quote(p.Default))
		}
		value, err := p.parse(raw)
		if err != nil {
			return fmt.Errorf("%s must be %w", p.Name, err)
		}
		field := into.FieldByIndex(p.index)
		if field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
			field = field.Elem()
		}
		field.Set(reflect.ValueOf(value))
	}
	return nil
}

// parse returns the value, or an error that says what it should have been.
func (p Parameter) parse(raw json.RawMessage) (any, error) {
	text, ok := scalar(raw)
	switch p.Type {
	case "array":
		return list(raw)
	case "boolean":
		value, err := strconv.ParseBool(text)
		if err != nil {
			return nil, errors.New("true or false")
		}
		return value, nil
	case "integer":
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || n != math.Trunc(n) || n < float64(p.Min) || n > float64(p.Max) {
			return nil, fmt.Errorf("a whole number from %d to %d", p.Min, p.Max)
		}
		return int(n), nil
	}
	if p.Enum != nil {
		if text = strings.ToLower(text); !slices.Contains(p.Enum, text) {
			return nil, errors.New("one of " + strings.Join(p.Enum, ", "))
		}
	}
	if !ok {
		return nil, errors.New("one string")
	}
	return text, nil
}

// scalar returns a string, number or boolean as text.
func scalar(raw json.RawMessage) (text string, ok bool) {
	if len(raw) == 0 || strings.ContainsRune("[{n", rune(raw[0])) {
		return "", false
	}
	if json.Unmarshal(raw, &text) != nil {
		text = string(raw)
	}
	return text, true
}

// list takes an array, one item, an object for KEY=VALUE items, or either in a string.
func list(raw json.RawMessage) ([]string, error) {
	errList := errors.New("an array of strings")
	if text, ok := scalar(raw); ok {
		if raw = json.RawMessage(text); !json.Valid(raw) || !strings.ContainsRune("[{", rune(raw[0])) {
			return []string{text}, nil
		}
	}
	var items []json.RawMessage
	var keys []string
	if json.Unmarshal(raw, &items) != nil {
		var object map[string]json.RawMessage
		if json.Unmarshal(raw, &object) != nil {
			return nil, errList
		}
		keys = slices.Sorted(maps.Keys(object))
		for _, key := range keys {
			items = append(items, object[key])
		}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		text, ok := scalar(item)
		if !ok {
			return nil, errList
		}
		if texts[i] = text; keys != nil {
			texts[i] = keys[i] + "=" + text
		}
	}
	return texts, nil
}
