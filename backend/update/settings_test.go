package update

import (
	"encoding/json"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/engine"
)

func TestOwnEnv(t *testing.T) {
	defaults := strings.Fields("PATH=/bin VERSION=1 DATA=/data")
	for env, own := range map[string]string{
		"PATH=/bin VERSION=1 DATA=/data":        "",
		"A=1 VERSION=0 PATH=/bin DATA=/data":    "A=1 VERSION=0",
		"DATA=/data PATH=/bin VERSION=1":        "DATA=/data",
		"PATH=/opt VERSION=1 DATA=/data":        "PATH=/opt",
		"A=1 DATA=/data PATH=/bin VERSION=1":    "A=1 DATA=/data",
		"VERSION=1 PATH=/bin A=1 DATA=/data":    "A=1",
		"PATH=/bin VERSION=1 DATA=/data A=1 B=": "A=1 B=",
	} {
		assert.Equal(t, strings.Join(ownEnv(strings.Fields(env), defaults), " "), own, env)
	}
}

// requestFor returns, as JSON, the request that would replace a container, and its further networks.
func requestFor(t *testing.T, record, image string) (request engine.Object, others string) {
	var defaults engine.Object
	assert.NilError(t, json.Unmarshal([]byte(image), &defaults))
	b, err := blueprintOf(&engine.Container{ID: "0123456789abcdef", Raw: []byte(record)}, defaults)
	assert.NilError(t, err)
	request, networks := b.request("app:2", "sha256:old", "sha256:new", true)
	encoded, err := json.Marshal(networks)
	assert.NilError(t, err)
	return request, string(encoded)
}

func TestOwnSettings(t *testing.T) {
	const image = `{"Entrypoint":["init"],"Cmd":["serve"],"StopSignal":"SIGQUIT","Healthcheck":{"Test":["CMD","check"],"Retries":3}}`
	for config, own := range map[string]string{
		`"Entrypoint":["init"],"Cmd":["serve"],"StopSignal":"SIGQUIT"`:       ``,
		`"Entrypoint":["init"],"Cmd":["work"],"StopSignal":"SIGINT"`:         `Cmd=["work"] StopSignal="SIGINT"`,
		`"Entrypoint":["init"],"Cmd":null`:                                   `Entrypoint=["init"] Cmd=null`,
		`"Entrypoint":["sh"],"Cmd":["serve"]`:                                `Entrypoint=["sh"] Cmd=["serve"]`,
		`"Entrypoint":null,"Cmd":["serve"]`:                                  `Entrypoint=[""] Cmd=["serve"]`,
		`"Entrypoint":[],"Cmd":["serve"]`:                                    `Entrypoint=[]`,
		`"Entrypoint":[],"Healthcheck":{"Test":["CMD","check"],"Retries":9}`: `Entrypoint=[] Healthcheck={"Retries":9}`,
		`"Entrypoint":[],"Healthcheck":{"Test":["NONE"],"Retries":3}`:        `Entrypoint=[] Healthcheck={"Test":["NONE"]}`,
	} {
		request, _ := requestFor(t, `{"HostConfig":{},"Config":{`+config+`}}`, image)
		var got []string
		for _, key := range []string{"Entrypoint", "Cmd", "StopSignal", "Healthcheck"} {
			if request[key] != nil {
				got = append(got, key+"="+string(request[key]))
			}
		}
		assert.Equal(t, strings.Join(got, " "), own, config)
	}
}

// Engines from 25 on take a MAC address for each network, but 28 only as it creates a container.
func TestNetworksOfANewerEngine(t *testing.T) {
	request, others := requestFor(t, `{
		"Config": {"Hostname": "0123456789ab", "MacAddress": "02:00:00:00:00:01", "Labels": {"com.docker.compose.image": "sha256:old"}},
		"HostConfig": {"NetworkMode": "front"},
		"NetworkSettings": {"Networks": {
			"front": {"MacAddress": "02:00:00:00:00:01", "Aliases": ["0123456789ab", "www"], "DNSNames": ["web"], "GwPriority": 5},
			"derived": {"MacAddress": "02:42:ac:11:00:02", "IPAddress": "172.17.0.2"},
			"lan": {"MacAddress": "02:00:00:00:00:02", "IPAddress": "192.168.1.2", "IPAMConfig": {"IPv4Address": "192.168.1.2"}}}}}`, `{}`)
	assert.Equal(t, string(request["Hostname"])+string(request["MacAddress"]), `"02:00:00:00:00:01"`)
	assert.Equal(t, string(request["Labels"]), `{"com.docker.compose.image":"sha256:new"}`)
	assert.Equal(t, string(request["NetworkingConfig"]), `{"EndpointsConfig":{"derived":{"Aliases":null},"front":{"Aliases":["www"],"GwPriority":5},`+
		`"lan":{"Aliases":null,"IPAMConfig":{"IPv4Address":"192.168.1.2"},"MacAddress":"02:00:00:00:00:02"}}}`)
	assert.Equal(t, others, "null")
}

func TestAFirstNetworkThatWasLeftIsNotJoinedAgain(t *testing.T) {
	for networks, mode := range map[string]string{`{}`: "none", `{"back": {}}`: "back", `{"back": {}, "front": {"NetworkID": "abcdef"}}`: "front"} {
		request, _ := requestFor(t, `{"Config": {}, "HostConfig": {"NetworkMode": "abcd"}, "NetworkSettings": {"Networks": `+networks+`}}`, `{}`)
		assert.Equal(t, engine.Field[string](engine.Field[engine.Object](request, "HostConfig"), "NetworkMode"), mode)
	}
}

func TestTheContainerSaysWhichOfAnImagesArchitecturesItRuns(t *testing.T) {
	for record, arch := range map[string]string{`{}`: "amd64", `{"ImageManifestDescriptor": {"platform": {"architecture": "arm64"}}}`: "arm64"} {
		u := job{old: &engine.Container{Raw: []byte(record)}, oldImage: engine.Object{"Architecture": []byte(`"amd64"`)}}
		assert.Equal(t, u.oldArch(), arch)
	}
}
