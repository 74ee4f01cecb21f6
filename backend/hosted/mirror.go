package hosted

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
)

// mirror copies to headers the arguments that a schema marks with x-mcp-header.
func mirror(header http.Header, schema, arguments json.RawMessage) {
	if !bytes.Contains(schema, []byte("x-mcp-header")) {
		return
	}
	given := objectOf(arguments)
	for name, property := range objectOf(objectOf(schema)["properties"]) {
		if key, value := objectOf(property).text("x-mcp-header"), string(given[name]); key != "" && value != "" && value != "null" {
			if value[0] == '"' {
				value = given.text(name)
			}
			header.Set("Mcp-Param-"+key, headerValue(value))
		}
		mirror(header, property, given[name])
	}
}

// headerValue wraps what a header cannot carry, in the protocol's way.
func headerValue(value string) string {
	const prefix = "=?base64?"
	if strings.TrimSpace(value) != value || strings.HasPrefix(value, prefix) || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(value)) + "?="
	}
	return value
}
