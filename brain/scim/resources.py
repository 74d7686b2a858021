"""The part of SCIM's schemas that the brain keeps. Any other attribute, such as a password, is taken and dropped."""

from typing import Annotated, Any

import scim2_models as scim
from pydantic import Field

MOST_RESULTS = 200


class Name(scim.ComplexAttribute):
    formatted: str | None = None
    given_name: str | None = None
    family_name: str | None = None


class Email(scim.ComplexAttribute):
    """The library's own refuses the domains that companies use inside, such as `.local`."""

    value: str | None = None
    type: str | None = None
    primary: bool | None = None


class User(scim.Resource[Any]):
    """A person."""

    __schema__ = scim.User.__schema__

    user_name: Annotated[str | None, scim.Uniqueness.server, scim.Required.true] = None
    name: Name | None = None
    display_name: str | None = None
    active: bool | None = None
    emails: list[Email] | None = None

    @property
    def work_email(self) -> str | None:
        """Not any other, which the person may have chosen for themselves."""
        emails = self.emails or []
        chosen = [email for email in emails if email.primary] or [email for email in emails if email.type == "work"]
        return chosen[0].value if chosen else None


class Member(scim.ComplexAttribute):
    value: Annotated[str | None, scim.Mutability.immutable, scim.CaseExact.true] = None
    ref: Annotated[scim.Reference["User"] | None, scim.Mutability.immutable] = Field(
        None, serialization_alias="$ref", validation_alias="$ref"
    )


class Group(scim.Resource[Any]):
    """A group of people."""

    __schema__ = scim.Group.__schema__

    display_name: Annotated[str | None, scim.Uniqueness.server, scim.Required.true] = None
    members: list[Member] | None = None


PROVIDER = scim.ScimProvider(
    [User, Group],
    config=scim.ServiceProviderConfig(
        patch=scim.Patch(supported=True),
        filter=scim.Filter(supported=True, max_results=MOST_RESULTS),
        bulk=scim.Bulk(supported=False, max_operations=0, max_payload_size=0),
        change_password=scim.ChangePassword(supported=False),
        sort=scim.Sort(supported=False),
        etag=scim.ETag(supported=False),
        authentication_schemes=[
            scim.AuthenticationScheme(
                type=scim.AuthenticationScheme.Type.oauthbearertoken,
                name="Bearer token",
                description="The personal token of an admin of /.",
            )
        ],
    ),
    # Entra names the members to remove in `value`, and writes to `emails[type eq "work"]` whether or not there is one.
    policy=scim.ScimPolicy(
        unknown=scim.ScimPolicy.Unknown.ignore,
        remove_value_as_filter=scim.ScimPolicy.RemoveValue.apply,
        unmatched_path_filter=scim.ScimPolicy.UnmatchedPathFilter.create,
    ),
)
