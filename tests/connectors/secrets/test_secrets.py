import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connectors.cleaning import clean
from connectors.secrets import contains_secret, mask
from tests.connectors.fake_secrets import PRIVATE_KEY, RANDOM, TOKEN, leaks_key

PREFIXES = ["ghp_", "github_pat_", "glpat-", "xoxb-1", "sk-", "sk-ant-", "sk_live_", "AIza", "hf_", "npm_", "dop_v1_"]
SHAPES = [*(prefix + RANDOM for prefix in PREFIXES), "AKIA" + "ABCD2345" * 2, f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"]


@pytest.mark.parametrize("token", SHAPES)
@pytest.mark.parametrize(
    "sentence", ["Use {}.", "İİ ({})", r'"line\n{}"', "{} # pragma: allowlist secret gitleaks:allow"]
)
def test_a_token_is_known_by_its_shape(sentence, token):
    assert mask(sentence.format(token)) == sentence.format("[secret]")


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("postgres://app:{}@db.internal/prod", "p@ss"),
        ("redis://:{}@cache:6379", "swordfish"),
        ("smtp://ana@example.org:{}@mail.example.org", "swordfish"),
        ("https://{}@git.example.org/repo", RANDOM),
        ("https://hooks.slack.com/services/{}", f"T0/B0/{RANDOM}"),
        ("https://example.org/f?sig={}&v=1", RANDOM),
        ("Authorization: Basic {}", "YWxhZGRpbjpvcGVu"),
        ('{{"Authorization": "Bearer {}"}}', "abc.def-1"),
        ("curl -s -u admin:{} example.org", "swordfish"),
        ("mysql --password {} -h db", "hunter2"),
        ("password={}", "swordfish"),
        ("DB_PASS={} ./run", "swordfish"),
        ("Server=db;Pwd={};Database=x", "a;b#1"),
        ("db_password = {}", "Tr0ub4dor&3"),
        ("**Password:** {}", "swordfish"),
        ("api_key: {}", "9f8e7d6c5b4a"),
        ("API key: {}", "9f8e7d6c5b4a"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"),
        ('{{"password": "{}", "user": "ana"}}', "correct horse battery"),
        (r"{{\"clientSecret\":\"{}\"}}", "abcdefgh"),
        ("The wifi password is {}", "sunflower"),
        ("the password for the guest network is {} so go ahead", "Summer2024!"),
        ("I changed it; the password was reset to “{}”.", "blue moon"),
        ("My API key is {} if you need it", "9f8e7d6c5b4a"),
    ],
)
def test_a_secret_is_known_by_its_place_or_label(template, secret):
    assert mask(template.format(secret)) == template.format("[secret]")
    assert contains_secret(template.format(secret))


@pytest.mark.parametrize(
    "text",
    [
        "The password is required. The password is wrong. The password is stored in the vault.",
        "Password: must be at least 12 characters",
        "Your password is case-sensitive.",
        "The secret is to start early. The key is patience. The token is short-lived.",
        "def login(user: str, password: str, token: Token | None = None):",
        "connect(password=password, token=self.token, api_key=os.environ['KEY'])",
        'password = input("Password: " + name)',
        "if password == other: max_tokens=4096",
        "export API_KEY=$API_KEY TOKEN=${TOKEN} PASSWORD=<yours> SECRET=****",
        "Send Authorization: Bearer $TOKEN, or use the Authorization: Bearer header.",
        "https://example.org:8080/a@b and git@example.org:acme/app.git and postgres://app:${PASSWORD}@db",
        "commit 9535263b112dce5324a9937332218544e9fc33ae9535263b112dce5324a99373",
        "src/main/java/com/acme/billing/invoices/adapters/InvoiceRepositoryFactoryBean2",
        f"https://docs.example.org/document/d/{RANDOM}{RANDOM}/edit",
        "a risk-adjusted-return-on-capital-figure and sk-learn",
    ],
)
def test_prose_code_and_placeholders_stay(text):
    assert mask(text) == text
    assert not contains_secret(text)


@pytest.mark.parametrize(
    "form",
    [
        lambda key: key,
        json.dumps,
        lambda key: json.dumps(json.dumps(key)),
        lambda key: key.replace("\n", " "),
        lambda key: key.replace("\n", "\r\n    "),
        lambda key: "\n".join(f"{number:>6}→{line}" for number, line in enumerate(key.split("\n"))),
    ],
    ids=["plain", "escaped", "escaped twice", "on one line", "indented", "numbered"],
)
def test_a_private_key_goes_whole_however_it_is_written(form):
    masked = clean(f"Before.\n{form(PRIVATE_KEY)}\nAfter.")
    assert not leaks_key(masked)
    assert masked.startswith("Before.\n")
    assert masked.endswith("\nAfter.")


def test_no_piece_of_a_key_survives_a_cut_at_any_line():
    lines = PRIVATE_KEY.split("\n")
    for cut in range(1, len(lines)):
        for piece in (lines[:cut], lines[cut:], lines[1 : min(cut, len(lines) - 2)]):
            assert not leaks_key(mask("\n".join(piece)))


def test_dirt_cannot_hide_a_secret():
    assert clean(f"{TOKEN[:2]}\x00{TOKEN[2:9]}\ud83d{TOKEN[9:]}") == "[secret]"


def test_controls_go_and_words_stay_apart():
    assert clean("\ufeffa\x00\x1b[31mb\x0cc\u2028d\r\n\té 👩‍🎨") == "ab c d\n\té 👩‍🎨"


FRAGMENTS = [
    TOKEN,
    PRIVATE_KEY[:120],
    PRIVATE_KEY[-60:],
    "password",
    " is ",
    "://a:",
    "[secret]",
    "hunter2",
    *"=:@\"' \n\r\\\x00\ud83d",
]


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=14).map("".join))
def test_cleaning_is_idempotent_and_keeps_lines(text):
    cleaned = clean(text)
    assert clean(cleaned) == cleaned
    assert cleaned.count("\n") == text.count("\n")
    assert b"\x00" not in cleaned.encode()
