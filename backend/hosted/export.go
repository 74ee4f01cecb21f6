package hosted

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/redact"
)

// export masks a result, gives its URIs their exported form, and takes out what is about the server's own connection.
func (r route) export(result object, kind Kind, masker redact.Values) Result {
	result.dropNulls()
	delete(result, "resultType")
	if meta := objectOf(result["_meta"]); meta[mcp.MetaKeyServerInfo] != nil {
		delete(meta, mcp.MetaKeyServerInfo)
		result["_meta"] = encode(meta)
	}
	list := map[Kind]string{Tools: "content", Prompts: "messages", Resources: "contents"}[kind]
	var items []object
	if result[list] == nil {
		result[list] = json.RawMessage("[]")
	} else if r.hasResources && bytes.Contains(result[list], []byte(`"uri"`)) && json.Unmarshal(result[list], &items) == nil {
		for _, item := range items {
			item.prefixURIs(uriPrefix(r.server.name))
		}
		result[list] = encode(items)
	}
	masked := make(Result, len(result))
	for key, value := range result {
		masked[masker.Text(key)] = masker.JSON(value)
	}
	return masked
}

// prefixURIs takes a link, a resource, a block that embeds one, or a message that holds such a block.
func (o object) prefixURIs(prefix string) {
	if uri := o.text("uri"); uri != "" {
		o["uri"] = encode(prefix + uri)
	}
	for _, key := range []string{"content", "resource"} {
		if inner := objectOf(o[key]); inner != nil {
			// The protocol nests no deeper.
			if key == "resource" {
				delete(inner, "resource")
			}
			delete(inner, "content")
			inner.prefixURIs(prefix)
			o[key] = encode(inner)
		}
	}
}

// Text returns a tool's result for a terminal or a log: its text, and a line for each other block.
func Text(result Result) string {
	var (
		blocks []object
		lines  []string
	)
	_ = json.Unmarshal(result["content"], &blocks) // What is not a block has no text.
	for _, block := range blocks {
		kind := block.text("type")
		if inner := objectOf(block["resource"]); inner != nil {
			block = inner
		}
		if kind != "text" {
			lines = append(lines, "["+kind+" "+strings.TrimSpace(block.text("mimeType")+" "+block.text("uri"))+"]")
		}
		if block["text"] != nil {
			lines = append(lines, block.text("text"))
		}
	}
	if len(lines) == 0 {
		return string(result["structuredContent"])
	}
	return strings.Join(lines, "\n")
}
