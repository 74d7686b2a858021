"""Secrets that are known by their place in a command or a statement, where no label need name them.

`-p` is a password to `mysql` and a port to `psql`, so each command is listed with what comes just before its secret.
"""

import re
from collections.abc import Iterator

from connectors.secrets.rules import QUOTE, VALUE, Rule, caseless_rule
from connectors.secrets.values import is_argument_secret, is_paired_secret

# ARGS stands for the rest of one command, which a backslash may continue on the next line.
_ARGUMENTS = r"(?:\.exe)?(?=\s)(?:\\\n|[^\n;|&`]|&(?=\w)){0,300}?"
_USER = r"""["']?[\w.@\\/-]{0,64}+"""
_PARAMETER = r"""\s{0,40}+(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+'|\([^()\n]{0,80}+\)|[^,;()"'\n]){1,100}+,\s{0,40}+"""
_BEFORE_SECRET = {
    "mysql mariadb 7z unrar": r"[a-z-]{0,8}+ARGS -p(?!assword)",
    "docker podman helm oras buildah skopeo nerdctl az oc cf": r"(?: registry| acr)? loginARGS -p[ =]?",
    "mongo sshpass cqlsh": r"[a-z]{0,8}+ARGS -p ?",
    "redis-cli valkey-cli": r"ARGS (?:-a|(?i:auth)(?: [a-z]{1,32}+(?= \S))?) ",
    "sqlcmd osql bcp mosquitto_ ipmitool zip unzip": r"(?:pub|sub)?ARGS -P ?",
    "ldap": r"[a-z]{3,8}+ARGS -w ?",
    "curl http": rf"ARGS (?:-[a-zA-Z]{{0,4}}[uU]|--user|--proxy-user|-a|--auth)[ =]?{_USER}:",
    "smbclient rpcclient": rf"ARGS -U ?{_USER}%",
    "lftp": rf"ARGS -u {_USER},",
    "net": r" useARGS /user:\S{1,64}+ (?!/)",
    "vault": r" login (?=[^\s=]{0,64}\d)",
    "sqlplus expdp impdp": r"(?: -\w{1,8})? \w{1,32}+/(?=[^\s@])",
    "jdbc:oracle:thin:": r"\w{1,32}+/",
    "openssl": r"ARGS (?:-k |pass:)",
    "ssh-keygen": r"ARGS -[NP] ",
    "htpasswd": r" -[a-zA-Z]{0,4}b[a-zA-Z]{0,4}+(?: \S{1,128}+){1,2} ",
    "rabbitmqctl": r" (?:add_user|change_password) \S{1,64}+ ",
    "-storepass -keypass requirepass masterauth": r'(?: {1,8}|", ?)',
    "convertto-securestring": r"(?: -String)? ",
    "echo": rf"(?: -n)? (?:{_USER}:)?(?=[^\s|]{{1,128}}+ ?\|[^\n|]{{0,200}}?(?:chpasswd|-stdin|sudo -S))",
    "machine": r" \S{1,128}+\s{1,16}login \S{1,128}+\s{1,16}password ",
    "env": r" [A-Z0-9_]{0,64}(?:PASSWORD|PASSWD|_PASS|_PWD|SECRET|TOKEN|(?:API|SECRET|ACCESS)_KEY) {1,40}",
    "identified": r"(?: WITH \w{1,40})? BY (?:PASSWORD )?",
    "create alter grant": (
        rf"(?i: (?:user|role|login|all|select) [^;]{{1,200}}?(?:password|identified(?: with \w{{1,40}})? by)\s{{1,8}})"
        rf"(?={QUOTE})"
    ),
    "basicauth networkcredential passwordauthentication .login auth=": rf" ?\({_USER}{QUOTE}, ?(?={QUOTE})",
    "oci_connect oci_pconnect": rf" ?\({_PARAMETER}(?={QUOTE})",
    "getconnection mysql pymysql pdo dbi ftp ldap_bind odbc_connect": (
        rf"(?i:i|db|_tls|_login)?(?:(?:\.|->|_)p?connect)? ?\((?:{_PARAMETER}){{2}}(?={QUOTE})"
    ),
    "xfreerdp wfreerdp cmdkey wmic": r"\d?ARGS /(?:p|pass|password):",
    "schtasks": r"ARGS /(?i:r?p) ",
}
_STARTS_COMMAND = r"(?:(?<![a-z])|(?<=\\n)|(?<=http)|(?<=set)|(?=\.))"


def _list_rules() -> Iterator[tuple[str, Rule]]:
    for names, before in _BEFORE_SECRET.items():
        command = "|".join(map(re.escape, names.split()))
        place = before.replace("ARGS", _ARGUMENTS)
        yield names, caseless_rule(rf"{_STARTS_COMMAND}(?:{command})(?-i:{place}){VALUE}", is_argument_secret)


# Prose has "net user growth" too, and any call may be named so. There the value itself must look like a password.
_NET_USER = rf"{_STARTS_COMMAND}net1?(?:\.exe)? user {_USER}(?:{QUOTE})? (?!/)"
_SIGN_IN = r"(?:connect(?:ion)?|log[io]n|auth(?:enticate)?|credentials?|bind)"
_QUOTED_USER = rf"""\s{{0,40}}+{QUOTE}{_USER}{QUOTE} ?,\s{{0,40}}+"""

RULES = (
    *_list_rules(),
    ("net", caseless_rule(rf"{_NET_USER}{VALUE}(?=(?:{QUOTE})? /[a-z])", is_argument_secret)),
    ("net", caseless_rule(_NET_USER + VALUE, is_paired_secret)),
    (
        "/u",
        caseless_rule(rf"(?<= )/u(?:ser)?:\S{{1,64}}+{_ARGUMENTS} /p(?:ass|wd)?:(?!\w+=){VALUE}", is_argument_secret),
    ),
    ("/p", caseless_rule(rf"(?<!\S)/p(?:ass|wd)?:{VALUE}", is_paired_secret)),
    (
        "connect log auth cred bind",
        caseless_rule(rf"{_SIGN_IN} ?\((?:{_PARAMETER}){{0,2}}?{_QUOTED_USER}(?={QUOTE}){VALUE}", is_paired_secret),
    ),
)
