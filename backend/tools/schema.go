package tools

import (
	"encoding/json"
	"slices"
)

// schema is the part of JSON Schema that all clients accept: one type to a field, and items on every
// array. The SDK infers unions with null, which some reject, and its type is slow to encode.
type schema struct {
	Type        string          `json:"type"`
	Properties  *properties     `json:"properties,omitempty"`
	Items       *schema         `json:"items,omitempty"`
	Description string          `json:"description,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Maximum     int             `json:"maximum,omitempty"`
	Required    []string        `json:"required,omitempty"`
}

// properties encode as an object that keeps their order.
type properties []Parameter

func (all properties) MarshalJSON() ([]byte, error) {
	out := []byte("{")
	for i, p := range all {
		value, err := json.Marshal(p.schema())
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(out, `"`+p.Name+`":`...), value...)
	}
	return append(out, '}'), nil
}

func objectSchema(parameters ...Parameter) schema {
	s := schema{Type: "object", Properties: new(properties(parameters))}
	for _, p := range parameters {
		if p.Required {
			s.Required = append(s.Required, p.Name)
		}
	}
	return s
}

func (t *Tool) schema(o offer) schema {
	if t.Reach == NoHost {
		return objectSchema(t.Parameters...)
	}
	return objectSchema(slices.Concat([]Parameter{t.hostParameter(o)}, t.Parameters)...)
}

func (p Parameter) schema() schema {
	s := schema{Type: p.Type, Description: p.Help, Enum: p.Enum}
	switch p.Type {
	case "array":
		s.Items = &schema{Type: "string"}
	case "integer":
		s.Maximum, s.Default = p.Max, json.RawMessage(p.Default)
	}
	return s
}
