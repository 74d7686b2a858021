"""In each form, `§` stands where the secret goes."""

import pytest

from brain.access import tokens
from connectors.secrets import mask
from tests.connectors.fake_secrets import RANDOM
from tests.connectors.pdf_files import pdf_writer, saved
from tests.connectors.reading import read

SECRET = "Vq83nd" + "Lw5RzK1m"

FORMS = [
    "| Service | Password |\n|---|---|\n| VPN | § |\n| Wiki | `§` |",
    "Service | **API key** | Owner\n--- | --- | ---\nMaps | § | Ana",
    "| Field | Value |\n|---|---|\n| Password | § |\n| Host | db1.example.org |",
    "| Passwort | Dienst |\n|:-:|--|\n| § | VPN |",
    "+------+----------+\n| user | password |\n+------+----------+\n| ana  | § |",
    "user,password,role\nana,§,admin\nbo,§,guest",
    'user;token\n"ana";"§"',
    "user\tpassword\nana\t§",
    "System      Password        Owner\n------      --------        -----\nMain VPN    §  Ana",
    "System Username Password\nMain VPN ana@example.org §\nWiki bo §",
    "Username ana\nPassword §",
    "Password:\n§\nNext",
    "Password (admin): §",
    "Password for the wiki: §",
    "Wifi password - §",
    "user: ana pass: §",
    "CREATE USER app WITH PASSWORD '§';",
    "ALTER USER 'a'@'%' IDENTIFIED WITH mysql_native_password BY '§';",
    "CREATE USER scott IDENTIFIED BY §;",
    "CREATE LOGIN app WITH PASSWORD = N'§';",
    "SET PASSWORD = PASSWORD('§');",
    "INSERT INTO users (name, password) VALUES ('a, b', '§'),\n  ('bo', '§');",
    "mysql -u root -p§ prod",
    "mysqldump -h db \\\n  -p'§' prod",
    "docker login -u ana -p § registry.example.org",
    "az login --service-principal -u app -p §",
    "redis-cli -h cache -a § ping",
    "curl -sSu ana:§ https://example.org",
    'curl --user "ana:§" https://example.org',
    "curl -H 'X-Api-Key: §' https://example.org",
    "sshpass -p § ssh ana@host",
    "mongosh --host db -u ana -p §",
    "sqlcmd -S db -U sa -P §",
    "ldapsearch -D cn=admin -w § -b dc=example",
    "smbclient //files/share -U ana%§",
    "openssl pkcs12 -export -passout pass:§",
    "keytool -list -storepass §",
    "htpasswd -bc .htpasswd ana §",
    "echo 'root:§' | chpasswd",
    "tool --db-admin-password §",
    "aws configure set aws_secret_access_key §",
    "lftp -u ana,§ ftp.example.org",
    "gh secret set DEPLOY_TOKEN --body §",
    "bindpw §",
    "Password ........ §",
    "Name, Username, Password\nnas, root, §",
    "| Name | Note | Password |\n|---|---|---|\n| nas || § |",
    '<setting name="ApiKey" serializeAs="String">\n  <value>§</value>',
    'DriverManager.getConnection(url, "ana", "§");',
    "ENV DB_PASSWORD §",
    "ARG NPM_TOKEN=§",
    "STRIPE_KEY=§",
    "export DB_PASSWORD_PROD='§'",
    "PGPASSWORD=§ psql",
    "DB_PASSWORD: ${DB_PASSWORD:-§}",
    "<password>§</password>",
    "<db:Password><![CDATA[§]]></db:Password>",
    '<add key="SmtpPassword" value="§" />',
    '<property name="connection.password">§</property>',
    "<name>fs.secret.key</name>\n  <value>§</value>",
    "<key>ApiToken</key>\n<string>§</string>",
    "- name: DB_PASSWORD\n  value: §",
    '{"name": "API_TOKEN", "value": "§"}',
    '{"auths": {"r.example.org": {"auth": "§"}}}',
    "password: >-\n  §",
    'variable "db_password" {\n  type = string\n  default = "§"\n}',
    "spring.datasource.password=§",
    "requirepass §",
    "machine example.org login ana password §",
    "Server=db;User Id=sa;Password=§;",
    "ana:§@tcp(db:3306)/app",
    "define('DB_PASSWORD', '§');",
    'source.setPassword("§");',
    'os.getenv("API_TOKEN", "§")',
    'const password = process.env.DB_PASSWORD || "§";',
    'const API_KEY: &str = "§";',
    'var dbPass = "§"',
    '#define WIFI_PASSWORD "§"',
    'if password == "§":',
    'requests.get(url, auth=("ana", "§"))',
    'smtp.login("ana@example.org", "§")',
    "deploytool -u ana -p § --env prod",
    "creds: ana / §",
    "Test account: qa@example.org / §",
    "| | Staging | Live |\n|--|--|--|\n| Password | § | § |",
    "I reset your password to § today",
    "Password:\n\n```\n§\n```",
    "net user ana §",
    "remote /v:host /p:§",
    'client.connect("db.example.org", 5432, "ana", "§")',
    "session.authenticate('ana', '§')",
]

WORD_FORMS = [
    "||Host||Password||\n|db1|§|\n|db2|§|",
    "db.example.org:5432:shop:app:§",
    "creds: admin / §",
    "user: ana pass: §",
    "Password for the guest wifi: §",
    "Sign in with password `§`.",
    "SET PASSWORD FOR 'ana'@'%' = '§';",
    "UPDATE users SET password = crypt('§', gen_salt('bf'));",
    'echo "§" | docker login -u ana --password-stdin',
    'command: ["server", "--password", "§"]',
    "redis-cli -a § ping",
    "JWT_SECRET=§",
    "tool -password § -v",
    "DB_PASSWORD_PROD=§",
    "[client]\npassword = §",
    'psk="§"',
    'source.setPassword("§");',
    "<name>db.password</name>\n<value>§</value>",
    "| Service | Password |\n|---|---|\n| VPN | § |",
    "| Password | § |",
    "create role app login password '§';",
    "mysql -p§",
    '$db = new mysqli("localhost","shop","§", "orders");',
    "mysqli_connect($host, $user, '§')",
    'getConnection("jdbc:" + host(), "ana", "§")',
    "new PDO('mysql:host=db;dbname=a,b', 'shop', '§')",
    'MySQLdb.connect(\n  "db",\n  "shop",\n  "§")',
    'net user "ana" § /add',
    "xfreerdp /v:host /p:§",
    "remote /u:ana /v:host /p:§",
    "cmdkey /add:files /user:ana /pass:§",
    "ENV DB_PASSWORD §",
    "<password>§</password>",
    "- name: DB_PASSWORD\n  value: §",
]

LOOKALIKES = [
    "Login: email / phone",
    "Net user growth slowed, and net user numbers fell 12%.",
    "net user ana /delete",
    "net user ana * /add",
    "msbuild /p:Configuration=Release2 /p:Platform=x64",
    'graph.connect("start", "middle", "finish")',
    "mysqli_connect($host, $user, $password)",
    "login({\n  password: typed_in,\n})",
    "login(\n  password=typed_in\n)",
    "password: settings.password",
    "password = typed_in",
    "docker run -u 1000 -p 8080:80/tcp nginx",
    "root:x:0:0:root:/root:/bin/bash",
    "Password: unchanged",
    "| Password | encrypted |",
    "password: newPassword,",
    "Tests pass: twice",
    "| Field | Type | Notes |\n|---|---|---|\n| password | string | At least 12 characters |",
    "| password | The password of the account |\n| host | db1.example.org |",
    "| Service | Needs password |\n|---|---|\n| VPN | always |",
    "| Service | Password |\n|---|---|\n| VPN | yes |\n| Wiki | - |",
    "| Key | Summary |\n|---|---|\n| OPS-1234 | Rotate keys |",
    "| Key | Value |\n|---|---|\n| region | eu-west-1 |",
    "| Test | Pass |\n|---|---|\n| login | 98% |",
    "| Model | Tokens |\n|---|---|\n| large | 200000 |",
    "Bring a name, password, and badge\nand then sit, wait, and listen",
    "Password Policy\nUse SHA-256 or argon2id from 2024-03-01",
    "Reset Your Password\nWrite to help2@example.org",
    "Password\nChoose a long one.",
    "Password Manager Rollout\nPhase1 starts in Q3FY26",
    "ssh key SHA256:nThbg6kXUpJWGl7E1IGOCspRomTxdCAR",
    "password = password.encode('latin1')",
    "the series identified by 'key'",
    "Password managers such as 1Password help.",
    "Use a password 12-character or longer.",
    "The password reset link lasts 24h.",
    "Password (optional): leave it empty",
    "Boarding pass: printed",
    "First pass: 2024-03-01",
    "Key: OPS-1234",
    "Key results: revenue2025 grows",
    "The key is consistency.",
    "Pin the version to 1.2.3, and pin 2024 plans.",
    "The token expires after 3600s.",
    "Users are identified by email.",
    "The fault was identified by Ana.",
    "SELECT password FROM users WHERE id = 42;",
    "CREATE TABLE users (password varchar(255), token char(36));",
    "ALTER USER app WITH PASSWORD '<password>';",
    "INSERT INTO users (name, password) VALUES (?, ?);",
    "INSERT INTO users (name, password) VALUES (:name, :password);",
    "mysql -u root -p prod",
    "mysql -h db -P3306 --protocol tcp",
    'mysql -p"$MYSQL_PASSWORD"',
    "psql -h db -p 5432",
    "docker run -p 8080:80 nginx",
    "docker run --name mysql -p 3306:3306 mysql",
    "docker run --name mongo -p 27017:27017 mongo",
    "docker login --password-stdin registry.example.org",
    "docker login && mkdir -p build2024",
    "redis-cli -p 6379 ping",
    "Give redis-cli the -a flag.",
    "curl -u ana https://example.org",
    "curl -u $USER:$TOKEN https://example.org",
    "ssh -p 2222 ana@host",
    "ssh-keygen -t ed25519 -N ''",
    "tool --password-file /run/secrets/db1",
    "tool --key server2024.pem",
    "ENV DB_PASSWORD_FILE /run/secrets/db",
    "ENV API_TOKEN $API_TOKEN",
    "PASSWORD_MIN_LENGTH=12",
    "TOKEN_URL=https://example.org/oauth2/token",
    "PWD=/home/ana/app2",
    "CACHE_KEY=9f8e7d6c5b4a3f2e",
    "idempotency_key: 0b1e7c52-6f0a-4c1d-9a7e-3d2f5b8c9e10",
    "KMS_KEY_ID=0b1e7c52-6f0a-4c1d-9a7e-3d2f5b8c9e10",
    "key: reports/2024/q1/summary.pdf",
    "key: ubuntu-22.04-node20",
    "secretName: tls-cert-2024",
    "<password>${env.DB_PASSWORD}</password>",
    "<usePassword>true</usePassword>",
    '<label for="password">Password</label>',
    '<input type="password" name="password" value="">',
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password",
    'fields = ["username", "password", "email"]',
    'form.get("password", "")',
    "setPassword(password)",
    "login(user, password)",
    "auth: oauth2",
    "author: ana1984x",
    "monkey: Gorilla9x8y7z6w5",
    "password_hash = bcrypt(password)",
    "brain_context and brain_search_for_the_longest_name_that_a_tool_could_have",
    "git bisect: tests pass 9535263",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_labelled_secret_goes_and_nothing_else(form):
    assert mask(form.replace("§", SECRET)) == form.replace("§", "[secret]")


def test_a_table_in_a_pdf():
    served = read("a.pdf", saved(pdf_writer(f"System    Owner    Password\nVPN    ana    {SECRET}"))).texts
    assert served == ["System | Owner | Password\nVPN | ana | [secret]"]


@pytest.mark.parametrize("form", WORD_FORMS)
@pytest.mark.parametrize("word", ["swordfish", "elephant", "supersecret"])
def test_where_only_a_password_can_stand_a_plain_word_goes(form, word):
    assert mask(form.replace("§", word)) == form.replace("§", "[secret]")


@pytest.mark.parametrize("text", LOOKALIKES)
def test_a_lookalike_stays(text):
    assert mask(text) == text


@pytest.mark.parametrize("form", ["mail:\n  password: §\n  port: 25", "- smtp_password: § # old", "mail.password=§"])
def test_in_a_setting_a_name_is_no_variable(form):
    assert mask(form.replace("§", "my_mail_pass")) == form.replace("§", "[secret]")


def test_our_own_tokens_go():
    token = tokens.PREFIX + "-_" + RANDOM + "x-Y_z"
    assert mask(f"Use {token}.") == "Use [secret]."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "| Service | Password |\n|---|---|\n" + "| VPN | § |\n" * 200),
        ("a.csv", "Service,Stripe key\nVPN,§\n"),
        ("a.html", "<table><tr><th>Service<th>Password<tr><td>VPN<td>§</table>"),
        ("a.html", "<h1>VPN</h1><dl><dt>Password<dd>§</dl>"),
        ("a.jsonl", '{"env": [{"name": "VPN_PASSWORD", "value": "§"}]}\n'),
        ("a.json", '[["service", "password"],\n ["VPN", "§"]]'),
    ],
    ids=["markdown", "csv", "table", "definitions", "records", "arrays"],
)
def test_no_format_serves_it(name, content):
    served = str(read(name, content.replace("§", SECRET)).items)
    assert "VPN" in served
    assert SECRET not in served
