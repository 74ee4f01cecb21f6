package deploy

import (
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// FuzzOptions checks that options cannot replace the image, the command or the network, and that the rules get to see every mount.
func FuzzOptions(f *testing.F) {
	f.Add("--memory 64m\n-e\nA=b\n-itp80:80\n--health-cmd=true\n--restart=on-failure:3", "data:/data:ro")
	f.Add("--mount=type=volume,src=a,dst=/a,volume-opt=o=bind\n--tmpfs=/t:size=1m\n-v/a:/b", "/srv:/srv")
	f.Add("--net=host\n--privileged", "/x")
	f.Fuzz(func(t *testing.T, flags, volume string) {
		o, err := Request{Image: "app", Command: []string{"run"}, Network: "none", Volumes: []string{volume}, Options: strings.Split(flags, "\n")}.parse()
		assert.Assert(t, o != nil, "its secrets must be masked even after an error")
		if err != nil {
			return
		}
		assert.Assert(t, o.Image == "app" && slices.Equal(o.Command, []string{"run"}) && o.Namespaces["network"] == "none")
		assert.Equal(t, len(o.Mounts), len(o.volumes)+len(o.tmpfs)+len(o.mounts))
		for _, m := range o.Mounts[:len(o.volumes)] {
			assert.Equal(t, m.Type == "bind", strings.HasPrefix(m.Source, "/"))
		}
		for _, variable := range o.Env {
			assert.Assert(t, strings.Index(variable, "=") > 0, variable)
		}
	})
}
