package hosted

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// typed converts the words of a command line, each a string or a list of them, to what a schema asks for.
func typed(arguments, schema json.RawMessage) (json.RawMessage, error) {
	given, properties := objectOf(arguments), objectOf(objectOf(schema)["properties"])
	for name, value := range given {
		var err error
		if given[name], err = convert(value, objectOf(properties[name])); err != nil {
			return nil, fmt.Errorf("%s %w", name, err)
		}
	}
	return encode(given), nil
}

func convert(value json.RawMessage, schema object) (json.RawMessage, error) {
	var (
		word  string
		words []json.RawMessage
	)
	types := typesOf(schema)
	if json.Unmarshal(value, &words) != nil {
		_ = json.Unmarshal(value, &word) // It is a string if it is no list.
		switch found := typeOf(word); {
		case slices.Contains(types, "string") || len(types) == 0 && (found == "" || schema == nil):
			return value, nil
		case len(types) == 0 || slices.Contains(types, found) || found == "number" && slices.Contains(types, "integer"):
			return json.RawMessage(word), nil
		case !slices.Contains(types, "array"):
			return nil, fmt.Errorf("must be of type %s, not %.40q", strings.Join(types, " or "), word)
		}
		words = []json.RawMessage{value}
	}
	for i := range words {
		var err error
		if words[i], err = convert(words[i], objectOf(schema["items"])); err != nil {
			return nil, err
		}
	}
	return encode(words), nil
}

func typesOf(schema object) (types []string) {
	if json.Unmarshal(schema["type"], &types) != nil && schema.text("type") != "" {
		types = []string{schema.text("type")}
	}
	for _, key := range []string{"anyOf", "oneOf"} {
		var choices []object
		_ = json.Unmarshal(schema[key], &choices) // Most schemas have none.
		for _, choice := range choices {
			types = append(types, typesOf(choice)...)
		}
	}
	return types
}

// typeOf returns the type of a word read as JSON, or "" if it is best left a string.
func typeOf(word string) string {
	if !json.Valid([]byte(word)) {
		return ""
	}
	switch strings.TrimSpace(word)[0] {
	case '"':
		return ""
	case '{':
		return "object"
	case '[':
		return "array"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	default:
		return "number"
	}
}
