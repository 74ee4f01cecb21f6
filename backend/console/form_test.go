package console

import (
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/redact"
	"mcpops/backend/servers"
)

func TestAMaskIsNeverSaved(t *testing.T) {
	url := "https://example.test/mcp?token=" + redact.Mask
	shown := servers.View{URL: url, Headers: []servers.Value{{Name: "Authorization", Stored: true}}}

	change, err := Retyped(shown, servers.Change{URL: &url, Headers: []string{"Authorization=", "X-Team=ops"}})
	assert.NilError(t, err)
	assert.Assert(t, change.URL == nil)
	assert.DeepEqual(t, change.Headers, []string{"X-Team=ops"})

	_, err = Retyped(shown, servers.Change{URL: new(url + "&v=2")})
	assert.ErrorContains(t, err, "type the hidden part again")
}
