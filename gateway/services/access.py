"""Checking a use case's caller: that each id is their shop's, and that their role allows it.

    @requires("knowledge")
    async def delete(db: Queries, user: User, tag_id: UUID) -> None:

The function takes `user`, and `db` unless it is a method of a service that has one. Each parameter named `*_id` is
checked, so it must be in `ownership.OWNED` or be annotated with a module's `ShopTable`.
"""

import inspect
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args, get_type_hints
from uuid import UUID

from config.errors import Forbidden, NotFound
from config.permissions import Permission
from config.shop import ShopSettings
from storage.accounts import ownership
from storage.accounts.ownership import OWNED, ShopTable
from storage.accounts.users import User
from storage.db.database import Queries

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Requirement:
    permission: Permission = "chat"
    operator: bool = False  # only the operator of the install

    def is_met_by(self, user: User) -> bool:
        return user.may(self.permission) and (user.is_operator or not self.operator)

    def check(self, user: User) -> None:
        user.require(self.permission)
        if not self.is_met_by(user):
            raise Forbidden("Only the operator can do this.")


def requires(
    permission: Permission = "chat", *, operator: bool = False
) -> Callable[[Callable[P, Awaitable[T]]], Callable[P, Coroutine[Any, Any, T]]]:
    requirement = Requirement(permission, operator)

    def guard(use_case: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
        signature, tables = inspect.signature(use_case), id_tables(use_case)

        @wraps(use_case)
        async def checked(*args: P.args, **kwargs: P.kwargs) -> T:
            given = signature.bind(*args, **kwargs).arguments
            for name, table in tables.items():
                if given.get(name) is not None:
                    db = given["db"] if "db" in given else given["self"].db
                    await require_owned(db, given["user"], name, given[name], table)
            requirement.check(given["user"])
            return await use_case(*args, **kwargs)

        vars(checked)["requirement"] = requirement
        return checked

    return guard


def requirement_of(use_case: Callable[..., Any]) -> Requirement:
    requirement: Requirement = vars(use_case)["requirement"]
    return requirement


def id_tables(function: Callable[..., Any]) -> dict[str, str]:
    """Gives the table behind each `*_id` parameter, and refuses a function with one that could not be checked."""
    tables = {}
    for name, hint in get_type_hints(function, include_extras=True).items():
        if name.endswith("_id"):
            declared = (mark.name for mark in get_args(hint) if isinstance(mark, ShopTable))
            if not (table := next(declared, OWNED.get(name))):
                raise LookupError(f"{function.__qualname__}: add {name} to OWNED, or annotate it with its ShopTable")
            tables[name] = table
    return tables


async def require_owned(db: Queries, user: User, kind: str, thing_id: UUID | str, table: str | None = None) -> UUID:
    """Refuses another shop's id just as one that does not exist. `kind` is a name such as `tag_id`."""
    missing, table = NotFound(f"There is no such {kind.removesuffix('_id').replace('_', ' ')}."), table or OWNED[kind]
    try:
        thing_id = UUID(str(thing_id))
    except ValueError:
        raise missing from None
    if (table, thing_id) not in user.checked_ids:  # a page asks a dozen services about the same assistant
        if not await ownership.owns(db, user.tenant_id, table, thing_id):
            raise missing
        user.checked_ids.add((table, thing_id))
    return thing_id


def shell_user(tenant_id: UUID) -> User:
    """The caller for the command line: whoever can run it may do all that a shop's owner may, and is the operator."""
    usual = ShopSettings()
    return User(UUID(int=0), tenant_id, "", "", "owner", [], True, usual.language, usual.timezone)
