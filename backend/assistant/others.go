package assistant

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"mcpops/backend/charset"
	"mcpops/backend/jsonc"
)

// Other is another MCP server in an assistant's configuration, in the terms that all assistants share.
type Other struct {
	Name, Description string
	Disabled          bool
	// Transport is as the entry states it, or "".
	Transport    string
	Command, URL string
	Args         []string
	// Env and Headers may hold the assistant's own references, such as ${NAME}.
	Env, Headers map[string]string
	// Tools, unless nil, are the only ones that the assistant uses.
	Tools []string
	// Problem is what about the entry these fields cannot say.
	Problem string
}

// otherEntry has the keys of every assistant's entries.
type otherEntry struct {
	entry
	Description string `json:"description"`

	URL       string `json:"url"`
	HTTPURL   string `json:"httpUrl"`
	ServerURL string `json:"serverUrl"`

	Headers        map[string]string `json:"headers"`
	HTTPHeaders    map[string]string `json:"http_headers"`
	EnvHTTPHeaders map[string]string `json:"env_http_headers"`
	BearerVariable string            `json:"bearer_token_env_var"`

	IncludeTools []string `json:"includeTools"`
	EnabledTools []string `json:"enabled_tools"`
}

type serverTable map[string]json.RawMessage

// Others returns the entries of any assistant's configuration file, ours too, in order of name.
func Others(path string) ([]Other, error) {
	var file struct {
		Common   serverTable `json:"mcpServers"`
		VSCode   serverTable `json:"servers"`
		Codex    serverTable `json:"mcp_servers"`
		Settings struct {
			Servers serverTable `json:"servers"`
		} `json:"mcp"`
		Projects map[string]struct {
			Servers serverTable `json:"mcpServers"`
		} `json:"projects"`
	}
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	if err := decodeFile(path, &file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var others []Other
	for _, table := range []serverTable{file.Common, file.VSCode, file.Codex, file.Settings.Servers} {
		for name, raw := range table {
			others = append(others, readOther(name, raw))
		}
	}
	for folder, project := range file.Projects {
		for name := range project.Servers {
			others = append(others, Other{Name: name, Problem: "it is only for the project " + folder + ", and a hosted server is offered everywhere"})
		}
	}
	slices.SortFunc(others, func(a, b Other) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Problem, b.Problem)) })
	return others, nil
}

func decodeFile(path string, into any) error {
	data, err := readFile(path)
	if err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		var all map[string]any
		if err := toml.Unmarshal(charset.Decode(data), &all); err != nil {
			return tomlError(err)
		}
		if data, err = json.Marshal(all); err != nil {
			return err
		}
	}
	doc, err := jsonc.ParseOrNew(data)
	if err != nil {
		return err
	}
	return doc.Decode(into)
}

func readOther(name string, raw json.RawMessage) Other {
	var e otherEntry
	var keys serverTable
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&e) != nil || json.Unmarshal(raw, &keys) != nil {
		return Other{Name: name, Problem: "one of its values has the wrong type"}
	}
	o := Other{
		Name: name, Description: e.Description, Disabled: e.switchedOff(), Transport: e.Type,
		Command: e.Command, Args: e.Args, URL: cmp.Or(e.HTTPURL, e.URL, e.ServerURL),
		Headers: e.allHeaders(), Tools: e.IncludeTools,
	}
	o.Env, o.Problem = e.allVariables()
	if e.EnabledTools != nil {
		o.Tools = e.EnabledTools
	}
	if e.HTTPURL != "" {
		o.Transport = "http"
	}
	for key := range strings.FieldsSeq("cwd envFile oauth auth authProviderType headersHelper excludeTools disabledTools disabled_tools") {
		if !slices.Contains([]string{"", "null", "[]", `""`}, string(keys[key])) {
			o.Problem = "a hosted server has nothing like its " + key
		}
	}
	return o
}

func (e otherEntry) allVariables() (env map[string]string, problem string) {
	env = map[string]string{}
	for _, variable := range e.EnvVars {
		if name, isName := variable.(string); isName {
			env[name] = "${env:" + name + "}"
		} else {
			problem = "its env_vars has more than names"
		}
	}
	for name, value := range e.Env {
		if value != nil {
			env[name] = fmt.Sprint(value)
		}
	}
	return env, problem
}

func (e otherEntry) allHeaders() map[string]string {
	headers := map[string]string{}
	maps.Copy(headers, e.Headers)
	maps.Copy(headers, e.HTTPHeaders)
	for header, variable := range e.EnvHTTPHeaders {
		headers[header] = "${env:" + variable + "}"
	}
	if e.BearerVariable != "" {
		headers["Authorization"] = "Bearer ${env:" + e.BearerVariable + "}"
	}
	return headers
}
