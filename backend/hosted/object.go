package hosted

import (
	"bytes"
	"encoding/json"
)

// object is a JSON object whose values are passed on untouched.
type object map[string]json.RawMessage

// objectOf returns nil for anything but an object.
func objectOf(data []byte) (o object) {
	if json.Unmarshal(data, &o) != nil {
		return nil
	}
	return o
}

func (o object) text(key string) (text string) {
	_ = json.Unmarshal(o[key], &text) // What is not a string reads as "".
	return text
}

// set leaves out a value that is missing.
func (o object) set(key string, value json.RawMessage) {
	if o != nil && len(value) > 0 {
		o[key] = value
	}
}

// dropNulls removes what some servers write for "not set", and strict clients reject.
func (o object) dropNulls() {
	for key, value := range o {
		if string(value) == "null" {
			delete(o, key)
		}
	}
}

// encode is for values made of strings, numbers and JSON that has been parsed, which cannot fail.
func encode(value any) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}
