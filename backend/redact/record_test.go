package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"
)

func TestSecretName(t *testing.T) {
	for name := range strings.FieldsSeq(`PGPASSWORD MYSQL_PWD DB_PASS apiKey APIKey client_secret AWS_SECRET_ACCESS_KEY KEY TOKEN
		CREDENTIALS --requirepass spring.datasource.password DB_PASSWORD_PROD API_KEY_2 REDISCLI_AUTH NONCE_SALT VAULT_SECRET_ID
		GPG_PRIVATE_KEY ERLANG_COOKIE com.example.api-key _authToken DBPASS RABBITMQ_DEFAULT_PASS`) {
		assert.Check(t, SecretName(name), name)
	}
	for name := range strings.FieldsSeq(`KEYCLOAK_URL PWD DB_PASSWORD_FILE GPG_KEYS GPG_KEY PUBLIC_KEY SandboxKey MaskedPaths bypass
		passed author KEYBOARD TOKEN_TTL SSH_AUTH_SOCK PASSENGER_APP_ENV traefik.http.routers.token.rule --no-password TOKENIZER`) {
		assert.Check(t, !SecretName(name), name)
	}
}

func lists(s string) (in, want []string) {
	a, b := marked(s)
	return strings.Split(a, "¦"), strings.Split(b, "¦")
}

func TestEnv(t *testing.T) {
	in, want := lists("DB_PASSWORD=«two words\nand a line»¦POSTGRES_PASSWORD=«postgres»¦EMPTY_TOKEN=¦BARE¦URL=pg://u:«x»@db¦OPTS=-Ddb.password=«x» -Xmx1g" +
		"¦SFTP_USERS=foo:«abc»:1001¦PLEX_CLAIM=«claim-abc»¦NOTIFY=gotify://host/«abc»¦USER=app:staff")
	assert.DeepEqual(t, New().Env(in), want)
	assert.DeepEqual(t, New().Env(want), want)
}

func TestArgs(t *testing.T) {
	for _, argv := range []string{
		"app¦--password¦«two words»¦--token=«a b»¦--password-file¦/run/x¦--port¦80", "app¦--token¦--verbose¦",
		"/usr/bin/mysql¦-p«a b»¦-p¦app", "entrypoint.sh¦redis-server¦--requirepass¦«x»", "curl¦-u¦bob:«a b»¦--user=al:«c»",
		"sh¦-c¦PGPASSWORD=«x» psql -h db", "CMD-SHELL¦MYSQL_PWD=«x» mysql", "-u¦bob;«a b»¦-p",
		"env¦DB_PASS=«a b»¦app¦-p¦80",
	} {
		in, want := lists(argv)
		assert.Check(t, is.DeepEqual(New().Args(in), want))
	}
}

func TestSecrets(t *testing.T) {
	got := Secrets(
		[]string{"DB_PASSWORD=one 1", "URL=pg://u:two%402@db", `CONF={"token":"three3"}`, "PATH=/bin", "DB_USER=shop", "OTHER_PASS=shop", "AUTH=ldap", "SFTP_USERS=a:eight8:1"},
		[]string{"sh", "-c", "mysql -pfour4 && curl -u a:five5 x", "--password", "six6"},
		map[string]string{"app.api-key": "seven7", "app.name": "web"},
	)
	assert.DeepEqual(t, got, []string{"eight8", "five5", "four4", "one 1", "seven7", "six6", "three3", "two%402", "two@2"})
}

const inspect = `{"Path":"mysql","Args":["-p«abc»"],"Config":{"Env":["DB_PASS=«a\nb»","PWD=/"],"Cmd":["--token","«abc»"],` +
	`"Labels":{"z.password":"«a \"b\"»","a":"<pg://u:«x»@db>","traefik.http.routers.auth.rule":"Host(a)"}},` +
	`"HostConfig":{"MaskedPaths":["/proc/keys"],"LogConfig":{"Config":{"max-size":"10m","splunk-token":"«abc»"}}},` +
	`"NetworkSettings":{"SandboxKey":"/var/run/docker/netns/1","Networks":{"secret":{"IPAddress":"172.18.0.2"}}},` +
	`"credentials":{"user":"bob","db":"«abc»"},"secret":true,"token":null,"tokens":512,"sessionId":"k3j9x2ab","big":12345678901234567890,"e":[[],{}]}`

func TestJSON(t *testing.T) {
	in, want := marked(inspect)
	for _, doc := range []string{in, want} {
		got, err := New().JSON([]byte(doc))
		assert.NilError(t, err)
		assert.Equal(t, string(got), want)
	}
	assert.Equal(t, New().Text(want), want)

	got, err := New().JSON([]byte(" {\n \"password\": 1234 }"))
	assert.NilError(t, err)
	assert.Equal(t, string(got), `{"password":"`+Mask+`"}`)

	_, err = New().JSON([]byte(`{"a":`))
	assert.ErrorContains(t, err, "invalid JSON")
}

func FuzzJSON(f *testing.F) {
	in, _ := marked(inspect)
	f.Add([]byte(in))
	f.Fuzz(func(t *testing.T, doc []byte) {
		out, err := New().With("hunter2").JSON(doc)
		assert.Equal(t, err == nil, json.Valid(doc))
		assert.Assert(t, err != nil || json.Valid(out))
	})
}

func BenchmarkJSON(b *testing.B) {
	in, _ := marked(inspect)
	doc := []byte("[" + strings.Repeat(in+",", 15) + "0]")
	b.SetBytes(int64(len(doc)))
	for b.Loop() {
		_, _ = New().JSON(doc)
	}
}
