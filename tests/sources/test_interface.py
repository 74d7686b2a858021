import pytest

from connectors.sources.base import Config, Entry, Listing
from connectors.sources.errors import Misconfigured
from connectors.sources.kinds import load_kind
from connectors.sources.permissions import EVERYONE, Account, Permissions, Readers, account, domain, group

PEOPLE = Permissions(
    {}, [Account("1", "ann", "ann@oak.test"), Account("2", "bob")], {"hr": frozenset({"1", "2", "deactivated"})}
)


@pytest.mark.parametrize(
    ("readers", "admitted"),
    [
        (Readers.any_of([EVERYONE]), {"ann", "bob"}),
        (Readers.any_of([group("hr")]) & Readers.any_of([account("2"), account("3")]), {"bob"}),
        (Readers.any_of([domain("Oak.test")]), {"ann"}),
        (Readers.any_of([EVERYONE]) & Readers.unknown("refused"), set()),
        (Readers(()), set()),
    ],
)
def test_a_reader_holds_a_principal_of_every_union(readers, admitted):
    people = {
        "ann": PEOPLE.find_principals("Ann@oak.test"),
        "bob": PEOPLE.find_principals(None, linked=["2"]),
        "leaver": PEOPLE.find_principals(None, linked=["deactivated"]),
        "stranger": PEOPLE.find_principals("oak.test"),
    }
    assert {name for name, principals in people.items() if readers.admit(principals)} == admitted


def test_absence_is_deletion_only_where_the_listing_is_complete():
    assert not Listing().is_gone("1", "a/1")
    assert Listing(deleted={"1"}).is_gone("1", "a/1")
    listing = Listing(is_complete=True, partial=("a/",))
    listing.add(Entry("2", "c/2", "moved.md", "stamp"))
    assert [listing.is_gone(*known) for known in [("1", "a/1"), ("2", "b/2"), ("3", "b/3")]] == [False, False, True]


def test_a_link_that_is_not_to_the_web_is_dropped():
    assert Entry("1", "1", "a.md", "stamp", url="javascript:void(0)").url is None


def test_a_config_does_not_show_its_token():
    assert "hunter2" not in repr(Config(token="hunter2"))


def test_an_unknown_kind_is_refused_with_those_that_exist():
    with pytest.raises(Misconfigured, match="confluence, drive, git, github, jira, slack"):
        load_kind("fax")
