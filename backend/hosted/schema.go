package hosted

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
)

// makePortable rewrites a tool so that every client reads it, or says why it cannot be offered.
func makePortable(o object) (err error) {
	if objectOf(o["execution"]).text("taskSupport") == "required" {
		return errors.New("it runs only as an MCP task, and those are not passed on")
	}
	delete(o, "execution")
	if o["inputSchema"], err = portableSchema(o["inputSchema"]); err != nil {
		return fmt.Errorf("bad input schema: %w", err)
	}
	// A tool works without the schema of its output.
	if o["outputSchema"], err = portableSchema(o["outputSchema"]); err != nil {
		delete(o, "outputSchema")
	}
	return nil
}

// portableSchema returns the schema of an object in a form that every client reads.
func portableSchema(data json.RawMessage) (json.RawMessage, error) {
	o := objectOf(data)
	if o.text("type") != "object" {
		return nil, errors.New(`its type is not "object"`)
	}
	if err := json.Unmarshal(data, &jsonschema.Schema{}); err != nil {
		return nil, err
	}
	properties, size := objectOf(o["properties"]), len(o)
	o.dropNulls()
	changed := len(o) != size
	for name, property := range properties {
		// The TypeScript SDK takes only objects here.
		switch string(property) {
		case "true", "null":
			properties[name], changed = json.RawMessage(`{}`), true
		case "false":
			properties[name], changed = json.RawMessage(`{"not":{}}`), true
		}
	}
	if !changed {
		return data, nil
	}
	if properties != nil {
		o["properties"] = encode(properties)
	}
	return encode(o), nil
}
