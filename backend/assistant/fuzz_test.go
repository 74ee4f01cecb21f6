package assistant

import (
	"testing"

	"gotest.tools/v3/assert"
)

// FuzzTOMLEdit checks that an edit is refused with the file untouched, or takes effect and changes nothing else.
func FuzzTOMLEdit(f *testing.F) {
	f.Add("\ufeff# mine\r\n[mcp_servers.mcpops]\r\ncommand = '''\nold'''\n[x]\n[mcp_servers.mcpops.env]\nA = 'b'")
	f.Add("mcp_servers = { z = {}, mcpops = { args = ['a'], env.A = 'b' } } # mine\n")
	f.Add("[mcp_servers]\n\"mcp\\u006fps\".command = 'a'\nz.args = [\n[1], # ]\n]\n[[list]]\n")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseTOML([]byte(text), []string{"mcp_servers", EntryName})
		if err != nil {
			return
		}
		if _, err := d.entry(); err != nil {
			return
		}
		others, _ := d.others(d.text)
		if d.set("new", "command") != nil {
			assert.Equal(t, string(d.bytes()), text)
			return
		}
		e, err := d.entry()
		assert.NilError(t, err, d.text)
		assert.Assert(t, e != nil && e.Command == "new", d.text)
		assert.NilError(t, d.remove(), d.text)
		e, err = d.entry()
		assert.Assert(t, e == nil && err == nil, d.text)
		after, err := d.others(d.text)
		assert.NilError(t, err)
		assert.Equal(t, after, others)
	})
}
