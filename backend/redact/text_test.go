package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"
)

// marked returns the input and the wanted output of a text whose secrets are in «».
func marked(s string) (in, want string) {
	return strings.NewReplacer("«", "", "»", "").Replace(s), regexp.MustCompile(`(?s)«.*?»`).ReplaceAllString(s, Mask)
}

func random(seed uint64, n int) []byte {
	b := make([]byte, n)
	r := rand.New(rand.NewPCG(seed, 1))
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

// pem returns the lines of a made-up PEM block, with the body in «».
func pem(label string, size int) []string {
	lines := []string{"-----BEGIN " + label + "-----"}
	for body := base64.StdEncoding.EncodeToString(random(uint64(size), size)); body != ""; {
		n := min(len(body), 64)
		lines, body = append(lines, "«"+body[:n]+"»"), body[n:]
	}
	return append(lines, "-----END "+label+"-----")
}

func leaks() []string {
	const body = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	jwt := "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxIn0." + body
	key := pem("RSA PRIVATE"+" KEY", 200)
	oneLine, _ := marked(strings.Join(key[1:len(key)-1], `\n`))
	return []string{
		`PGPASSWORD=«s3cr3t» psql -h db`, `MYSQL_PWD=«x»`, `DB_PASS=«letmein»`, `export API_KEY="«two words»"`,
		`apiKey: «abc123»`, `client_secret=«abc»&grant_type=code`, `SECRET_KEY_BASE=«0a1b2c3d»`, `KEY=«abc»`,
		`AWS_SECRET_ACCESS_KEY=«/Jalr/K7MDENG+bPxRfi»`, `id «AK` + `IAABCDEFGHIJ234567» used`,
		`level=info password=«p@ss/w:rd"x,y;z» user=bob`, `msg="login password=«abc»" n=1`, `(token=«abc123»)`,
		`Authorization: Bearer «abc.def»`, `authorization: Basic «dTpw»`, `-H "X-Api-Key: «abc123»" url`,
		`Cookie: «sid=abc; theme=dark» next`, `Set-Cookie: «sid=abc; Path=/; HttpOnly»`, `got Bearer «abc123def»`,
		`map[Accept:[*/*] Authorization:[Bearer «abc»]]`, `{"Authorization":["Bearer «abc»"]}`, `{User:bob Password:«letmein»}`,
		`"GET /a?token=«abc123»&page=2 HTTP/1.1"`, `/a?x=1&api_key=«abc123»" 200`, `?X-Amz-Signature=«0a1b2c3d4e»&a=b`,
		`postgres://app:«p@ss/w:rd»@db:5432/app?x=a@b`, `redis://:«x»@cache`, `"amqp:\/\/u:«it's»@mq\/"`,
		`https://bob@corp.example:«pw»@registry/@scope/pkg`, `https://«` + body + `»@o1.example/1`, `dsn=app:«p@ss»@tcp(db:3306)/app`,
		`Server=db;User Id=sa;Password=«two words»;Encrypt=true`, `Server=db;Pwd=«abc»;Database=x`,
		`{"password":"«a \"b\" c»","user":"bob"}`, `{"password": «1234», "n": 1}`, `{"api_keys":["«abc»","«def»"]}`,
		`msg="{\"token\":\"«ab\\\"c»\",\"n\":1}"`, `{"Env":["A=1","DB_PASSWORD=«two words»"]}`, `"a=1\nDB_PASS=«abc»\nnext=2"`,
		`'password' => '«it\'s»',`, `[db_password] => «abc»`, `define('DB_PASSWORD', '«abc»');`, `define( 'DB_PASSWORD', '«abc»' );`, `GH_PAT=«k3j9x2abQ» COMPAT=mysql57`,
		`{"github-oauth":{"github.com":"«k3j9x2abQ»"}}`, "\"gitlab-token\": {\n  \"a.example\": \"«k3j9x2abQ»\",\n  \"b.example\": \"«z3j9x2abQ»\"\n}",
		`$cfg['password'] = '«abc»';`, `define('LOGGED_IN_KEY', '«a8f5f167cXyZ»');`, `define( 'NONCE_SALT',       '« MGKi8Br(&{H*~&0s;{k0<S(O:+f#WM»' );`,
		`define('AUTH_SALT', getenv_docker('WORDPRESS_AUTH_SALT', '«}x, y»'));`, `'password' => env('DB_PASSWORD', '«abc»'), 'port' => env('DB_PORT', '3306'),`,
		`'secret' => env('STRIPE', env('OLD', "«abc123»")),`, `$password = $_ENV['DB'] ?? '«abc»'; $a = 'b';`, `$user->password = Hash::make('«abc»');`,
		`$cfg['password'] = (string) getenv('DB') ?: '«abc»';`, `'PASSWORD': os.environ.get('DB', '«abc»'),`, `const password = process.env.DB || "«abc»";`,
		`define('DB_PASSWORD', getenv('DB_PASSWORD') ?: '«abc»');`, `define('DB_PASSWORD', $_ENV['DB_PASSWORD'] ?? '«abc»');`,
		`define('WP_REDIS_PASSWORD', ['«default»', '«abc»']);`, `    env(DATABASE_PASSWORD): '«abc»'`, `pass_phrase: «ZqB5x9Kp»`,
		`SECRET_KEY: str = "«abc»"`, `const JWT_SECRET: string = '«abc»';`, `  secret: env.JWT_SECRET || '«abc»',`, `SECRET_KEY = """«abc»"""`,
		`'passwordsalt' => '«Zq60x9Kp»'`, `'password' => PREFIX_A . '«abc»'`, `'password' => env('DB_PASSWORD', «84736251»)`,
		"define(\r\n  'DB_PASSWORD',\r\n  '«abc»'\r\n);", "x = env(\n    \"DJANGO_SECRET_KEY\",\n    default=\"«abc»\",\n)",
		`SECRET_KEY = env.str('SECRET_KEY', default='«abc»')`, `PASSWORD=«my_pass» || echo 'failed'`,
		`'password' => «hunter2»,`, `password: «xK9($fj2)»`, `PASSWORD=«$ecret»`, `password=«xK9('fj2» user='bob'`, `$password = «$2y$10$abc»;`, `[password] => «a(b)»`,
		`{"src":"'password' => env(\"DB\", \"«abc»\"),"}`,
		`#0 /app/db.php(7): PDO->__construct('mysql:host=db;d...', 'app', '«plum-tractor-vi...»', Array)`, `new PDO( "pgsql:host=db", $user, "«abc»" );`,
		`#1 Connector->createPdoConnection('mysql:host=db;p...', 'app', '«a,b»', Array)`, `new PDO('mysql:host=db;password=«abc»', 'app', '«def»')`,
		`#0 class-wpdb.php(1987): mysqli_real_connect(Object(mysqli), 'db', 'wp', '«abc»', NULL)`, `mysqli->__construct('db', 'app', '«abc»', 'shop')`,
		`{"message":"#0 mysqli_connect('db', 'app', '«abc»')\n#1 {main}"}`, `#2 Redis->auth('«abc»')`, `$db = @mysqli_connect('db', 'app', '«abc»');`,
		`<password>«abc def»</password>`, `password = «two words»`, `env[DB_PASSWORD] = «abc»`, `  password: «correct horse» # note`,
		"- name: DB_PASSWORD\n  value: «abc»\n- name: PORT\n  value: http", `{"name":"API_TOKEN","value":"«abc»"}`,
		"api_key: |\n  «abc»\n  «def»\nnext: 1", "password=«abc»\r\nuser=bob\r\n", `GENERATED ROOT PASSWORD: «ieNgai»`,
		`token: «abc123XYZ456def»`, `token: «my_secret»`, `  auth: «user1234» # note`, `got token: «hunter2»`, `bad key: «xK9fQ2mZp7Lw» at line 3`,
		`bad token: «kQzWxPbnRtYu» here`, `Using API key: «my_secret» now`, `bad password: «users_email_key» here`, `{a: 1, token: «my_secret»}`,
		`jdbc:oracle:thin:scott/«Leak17xyzQ»@db:1521:xe`, `url=jdbc:oracle:oci:scott/«p@ss»@//db/xe`, `sqlplus scott/«tiger»@db`,
		`A temporary password is provided for this session: «Leak04xyzQ»`, `A temporary password is provided for this session: «hTkmwQzab»`,
		`A temporary password is generated for root@localhost: «q(k=;Z,a)x»`, `generated password is «Leak05xyzQ»`, `generated password is «hTkmwQzab»`,
		`The password for admin is: «Leak06xyzQ» (change it)`, `password set to «Leak07xyzQ»`, `CREATE USER a IDENTIFIED BY «tiger»;`,
		`SFTP_USERS=foo:«Leak26xyzQ»:1001 bar:«abc»:::up`, `  SFTP_USERS: "foo:«abc»:1001"`, `USER2=bob;«abc»`, `PLEX_CLAIM=«claim-abc»`,
		`gotify://host:80/«AbC.d1»?priority=1`, `slack://«a/b/c»,pover://«user@token»`, `"discord://«abc@123»"`, `tgram://«123:abc/456»`,
		`telegram://«123:abc@telegram»?chats=1`, `samba.sh -u 'bob;«Leak31xyzQ»' -p`, `samba.sh -u bob;«abc» -p`, `["-u","bob;«abc»"]`,
		`app --password «abc» --port 1`, `app --db-password=«abc»`, `["--token", "«abc123»"]`, `redis-server --requirepass «abc»`,
		`app --token «mysecret» serve`, `using api_key: «mysecret» for sync`, `PASSWORD=«$UPER»`,
		`requirepass «abc»`, `mysql -uroot -p«abc» app`, `mysqladmin ping -p'«a b»'`, `redis-cli -a «abc» ping`, `curl -u bob:«abc» http://x`,
		`sshpass -p «abc» ssh h`, `ALTER USER app WITH PASSWORD '«it''s»';`, `CREATE USER a IDENTIFIED BY '«abc»';`, `your password is «hunter2»`,
		`basicauth.users=bob:«$ap` + `r1$H6uskkkW$IgXLP6ewTrSuBkTrqE8wj/»,al:«$$2y$$05$$` + body + `»`,
		`saw «` + jwt + `».`, `saw «gh` + `p_` + body + `»`, `\n«sk` + `-proj-` + body + `»`, `«xo` + `xb-1234567890-` + body + `»`,
		`https://hooks.slack` + `.com/services/«T0/B0/` + body + `»`,
		strings.Join(key, "\n") + "\nready", "INFO " + strings.Join(key, "\nINFO "), `{"msg":"` + strings.Join(key, "\"}\n{\"msg\":\""),
		strings.Join(key[:3], "\n") + "\nthe server is ready", `"` + key[0] + `«\n` + oneLine + `\n»` + key[len(key)-1] + `\n"`,
	}
}

func harmlessTexts() []string {
	cert, _ := marked(strings.Join(pem("CERTIFICATE", 400), "\n"))
	return []string{
		`KEYCLOAK_URL=http://sso:8080 PWD=/app OLDPWD=/ DB_PASSWORD_FILE=/run/secrets/x SSL_KEY=/certs/tls.key`,
		`GPG_KEYS=39B641343D8C104B2B146DC3F9C39DC0B9698544 PUBLIC_KEY=abcdef123 MYSQL_ALLOW_EMPTY_PASSWORD=yes`,
		`tokens=512 max_tokens=100000 passed=3 pass=2 bypass=cache monkey=banana cache_key=abcdef key=user:42 token_type=bearer`,
		`FATAL: password authentication failed for user "app"`, `Access denied for user 'a'@'b' (using password: YES)`,
		`--- PASS: TestLogin (0.01s)`, `invalid token: expired`, `token: signature is invalid`, `Enter password: `, `auth.go:42 token.py:7`,
		`commit 9fceb02d0ae598e95dc970b74767f19372d61af8 id 123e4567-e89b-12d3-a456-426614174000`,
		`app:1.2@sha256:` + strings.Repeat("ab12", 16), `open /run/secrets/db_password: permission denied`,
		`token-service  running  vault-token:1.2  0.0.0.0:80->80/tcp`, `auth  exited  corp/auth:main  secret:latest db-password:v2.1`,
		`vault-token: no such container`, `container "db-password": not found on nas`, `secret: connection refused`,
		`nas: the host key has changed: run ssh-keygen -R nas`, `unknown key "readonly": did you mean "readOnly"?`,
		`config.json:3:5: unknown key: "acess"`, `ssh://ops@attic.example:2345 http://h:8080/users/@bob?mail=a@b.c`,
		`use --password-stdin or --token to log in`, `mkdir -p /a && docker run -p 80:80 -u 1000:1000 mysql:8`, `mysql -p app`,
		`password=${DB_PASSWORD} token=$API_TOKEN password="" secret=null`, `{"credentials":{"user":"bob"},"token":null}`,
		`sk-learn-worker-production-1 Basic authentication, Bearer token missing`, `12:00:01! auth| [x3] ready`,
		`want "-----BEGIN PRIVATE` + ` KEY-----" first`, `Public Key: MFkwEwYHKoZIzj0C`,
		`Missing key: DATABASE_URL`, `duplicate key: users_email_key`, `Unexpected token: SyntaxError at line 3`, `auth: user1234 logged in`,
		`Missing key: "S3_BUCKET".`, `12:00:00 auth: user1234 logged in`, `Missing key: spring.datasource.url`, `no such key: address2`,
		`password authentication failed for user: user1234`, `password is required for user: user1234`, `The generated password is stored in: /x/y1`,
		`jdbc:oracle:thin:@db:1521/xe`, `USER=1000:1000 RUN_USER=www-data:www-data ALLOWED_USERS=alice,bob`, `id -u bob;echo`, `mysql x; ls -pq`,
		`refused: shell access covers PHP project containers and those that match shellIn, and auth is neither. The user can allow it with: x`,
		`PDO->__construct('mysql:host=db;d...', 'app', Object(SensitiveParameterValue), Array)`, `mysqli_connect('db', 'root', '', 'shop')`,
		`new mysqli($host, $user, $password, 'shop')`, `pull('mysql:8', 'linux', 'amd64')`, `Router->auth('login')`,
		`'secret' => env('AWS_SECRET_ACCESS_KEY'),`, `$password = $request->input('password');`, `'password' => env('DB_PASSWORD', ''),`,
		`$this->token = $token;`, `$password = trim(file_get_contents('/run/secrets/db'));`, `foreach ($rows as $key => $settings) {`,
		`'password' => Hash::make($data['password']),`, `$token = bin2hex(random_bytes(16));`, `cache('key', 'fallback')`,
		`const token = jwt.sign({ id }, secret);`, `const password = await bcrypt.hash(given, 10);`, `$errors->add('empty_password', __('It is empty.'));`, `secret: '%env(APP_SECRET)%'`,
		"-e\n'DB_PASSWORD',\n'nginx'", `go on with offset=32568`, `a host identified by sha256`,
		`./secrets:/run/secrets:ro PasswordAuthentication=no`, cert,
	}
}

func TestText(t *testing.T) {
	m := New()
	for _, text := range append(leaks(), harmlessTexts()...) {
		in, want := marked(text)
		assert.Check(t, is.Equal(m.Text(in), want))
		assert.Check(t, is.Equal(m.Text(want), want), "second pass")
	}
}

func TestColourCodesHideNothing(t *testing.T) {
	m := New().With("hunter2")
	assert.Equal(t, m.Text("\x1b[36mpassword\x1b[0m=abc hun\x1b[1mter2"), "password="+Mask+" "+Mask)
	assert.Equal(t, m.Text("\x1b[32mok\x1b[0m"), "\x1b[32mok\x1b[0m")
}

func TestByValue(t *testing.T) {
	m := New().With("hunter2", `p@ss "w/rd"`, "line-one\nline-two", "letmein", "12ab34", "root", "postgres", "true", "1", "/data", "REDACTED", "", "plum-tractor-violet")
	for _, text := range []string{
		`a «hunter2», x«hunter2»x`, `«p@ss "w/rd"» «p%40ss+%22w%2Frd%22» «p@ss \"w/rd\"» «p@ss \"w\/rd\"»`, `«line-two» then «line-one»`,
		`«letmein» letmeinside «12ab34» ff12ab34ff`, `root ran postgres: true 1 /data`, `#0 login('app', '«plum-tractor-vi...»')`,
	} {
		in, want := marked(text)
		assert.Check(t, is.Equal(m.Text(in), want))
		assert.Check(t, is.Equal(m.Text(want), want))
	}
}

func TestWithLeavesTheMaskerAlone(t *testing.T) {
	base := New().With("first-1")
	base.With("second-2")
	assert.Equal(t, base.Text("first-1 second-2"), Mask+" second-2")
}

func TestNilMasksNothing(t *testing.T) {
	m := (*Masker)(nil).With("hunter2")
	const text = "PASSWORD=hunter2"
	assert.Equal(t, m.Text(text), text)
	assert.Equal(t, string(m.Append(nil, []byte(text))), text)
	assert.DeepEqual(t, m.Args(m.Env([]string{text})), []string{text})
	assert.Equal(t, stream(t, m, text, 3, true), text)
}

func TestExcerptThatStartsInsideAKey(t *testing.T) {
	key := append(pem("PRIVATE"+" KEY", 200), "ready")
	for start := 1; start < len(key); start++ {
		lines := New().Lines()
		for _, line := range key[start:] {
			in, want := marked(line)
			assert.Equal(t, string(lines.Mask([]byte(in))), want)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, text := range append(leaks(), harmlessTexts()...) {
		in, _ := marked(text)
		f.Add(in)
	}
	m := New().With("hunter2")
	f.Fuzz(func(t *testing.T, in string) {
		out := m.Text(in)
		assert.Assert(t, !strings.Contains(out, "hunter2"))
		assert.Equal(t, m.Text(out), out)
		assert.Equal(t, stream(t, m, in, 3, false), out)
		stream(t, m, in, 3, true)
	})
}

func BenchmarkAppend(b *testing.B) {
	text := []byte(strings.Repeat("2027-01-02 12:00:00 INFO request id=81723 method=GET path=/api/v1/items/17 status=200 duration=12ms user=alice\n"+
		`172.18.0.1 - - [02/Jan/2027:12:00:00 +0000] "GET /index.php?page=2 HTTP/1.1" 200 612 "https://example.com/" "Mozilla/5.0 (X11; Linux x86_64)"`+"\n"+
		`{"level":"info","ts":1798891200.5,"caller":"server/handler.go:81","msg":"finished the request","trace":"9fceb02d0ae598e95dc970b74767f193"}`+"\n", 100))
	m := New().With("hunter2", "another-secret-value")
	var out []byte
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		out = m.Append(out[:0], text)
	}
}

func BenchmarkFlags(b *testing.B) {
	for _, unit := range []string{"-p ", "curl -u 'a", "password is ", "a key: b ", "A_USERS=a:", "slack://", "mysqli(", "$token = a("} {
		b.Run(unit, func(b *testing.B) {
			text := strings.Repeat(unit, 1<<20/len(unit))
			for b.Loop() {
				New().Text(text)
			}
		})
	}
}

// Lines of shuffled fragments reach the corners that well-formed examples miss.
func TestSecondPassChangesNothing(t *testing.T) {
	parts := strings.Split(`password¦token¦key¦name¦value¦Cookie¦Bearer ¦--pass¦mysql ¦curl -u ¦-p¦pg://¦@¦@tcp(¦hunter2¦abc123¦no¦$2y$¦`+
		`env(¦: str = ¦ || ¦$a¦ => ¦mysqli(¦('mysql:host=¦A_USERS¦slack://¦gotify://¦jdbc:oracle:thin:¦generated password ¦is ¦bad key: ¦-u ¦`+
		`=¦=¦:¦: ¦ ¦ ¦"¦'¦\¦\"¦,¦;¦&¦?¦/¦(¦)¦[¦]¦{¦}¦<¦>¦|¦*¦-----BEGIN PRIVATE`+" KEY-----¦-----END¦\n¦\r¦\x1b[0m", "¦")
	r := rand.New(rand.NewPCG(1, 2))
	m := New().With("hunter2")
	for range 20000 {
		var in strings.Builder
		for range r.IntN(14) {
			in.WriteString(parts[r.IntN(len(parts))])
		}
		out := m.Text(in.String())
		if strings.Contains(out, "hunter2") || m.Text(out) != out {
			t.Errorf("%q gave %q, then %q", in.String(), out, m.Text(out))
		}
	}
}
