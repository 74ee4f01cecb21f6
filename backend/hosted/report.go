package hosted

import (
	"context"
	"slices"

	"mcpops/backend/config"
	"mcpops/backend/hosts"
	"mcpops/backend/plain"
	"mcpops/backend/sandbox"
	"mcpops/backend/secrets"
)

// Report is what a server has to offer. Its text is masked, and safe for a terminal.
type Report struct {
	// Server and Version are what the server calls itself.
	Server  string       `json:"server"`
	Version string       `json:"version"`
	Tools   []ToolReport `json:"tools"`
	// Bytes is the size in an assistant's context of the tools that are offered.
	Bytes   int `json:"bytes"`
	Prompts int `json:"prompts"`
	// Resources counts templates too.
	Resources int `json:"resources"`
	// Missing has the names in the allow-list that the server has no tool for.
	Missing []string `json:"missing,omitempty"`
}

// ToolReport is one tool of a [Report].
type ToolReport struct {
	// Name is the server's own, as an allow-list has it, and Exported the one that assistants call.
	Name        string `json:"name"`
	Exported    string `json:"exported"`
	Description string `json:"description"`
	Bytes       int    `json:"bytes"`
	ReadOnly    bool   `json:"readOnly"`
	// Withheld is why the tool is not offered, or "".
	Withheld string `json:"withheld,omitempty"`
}

// Test pulls and starts a server of a config file, disabled or not, and returns what it offers, which running
// connections then learn too. If the server exits, the error has its exit code and last lines.
func Test(ctx context.Context, source *hosts.Source, file *config.File, name string, progress func(string)) (Report, error) {
	values, err := secrets.Resolve(source.State, file, name)
	if err != nil {
		return Report{}, err
	}
	runtime, c, def := sandbox.New(source), newClient(ctx, name), file.Servers[name]
	defer runtime.Close()
	defer c.release()
	defer c.end(nil)
	var cat *catalog
	if err = c.connect(runtime, def, values, progress); err == nil {
		cat, err = c.catalog(keyOf(def), settingsOf(source, file, name))
	}
	if err != nil {
		return Report{}, concealed(err, values)
	}
	return cat.report(def, source.ReadOnly), cacheOf(source).write(name, cat)
}

// Cached returns what a server offered when it last ran with this definition. It starts nothing.
func Cached(source *hosts.Source, name string, def config.Server) (report Report, known bool) {
	cat := cacheOf(source).read(name, keyOf(def))
	if cat == nil {
		return Report{}, false
	}
	return cat.report(def, source.ReadOnly), true
}

func (c *catalog) report(def config.Server, readOnly bool) Report {
	r := Report{Server: plain.Line(c.Server), Version: plain.Line(c.Version), Tools: []ToolReport{}}
	for _, e := range c.Entries {
		switch withheld := e.withheld(def, readOnly); {
		case e.Kind == Tools:
			r.Tools = append(r.Tools, ToolReport{
				Name: plain.Line(e.Name), Exported: e.Exported, Description: plain.Text(e.Description()),
				Bytes: len(e.Definition), ReadOnly: e.ReadOnly, Withheld: withheld,
			})
			if withheld == "" {
				r.Bytes += len(e.Definition)
			}
		case withheld != "":
		case e.Kind == Prompts:
			r.Prompts++
		default:
			r.Resources++
		}
	}
	for _, name := range def.Tools {
		if !slices.ContainsFunc(c.Entries, func(e Entry) bool { return e.Kind == Tools && (e.Name == name || e.Exported == name) }) {
			r.Missing = append(r.Missing, plain.Line(name))
		}
	}
	return r
}
