"""Who is asking."""

from typing import Literal, cast, get_args

from msgspec import Struct

from arena.core.errors import Forbidden, Unauthorized
from arena.store.tables import PersonRow, PlayerRow

Role = Literal["player", "organiser", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that those before it may."""


class Person(Struct, frozen=True, kw_only=True):
    """A guest or an account holder."""

    key: int
    """Their `PlayerRow`'s id."""
    id: str
    name: str
    is_guest: bool = True
    role: Role = "player"

    def has_role(self, role: Role) -> bool:
        """Whether they have an account, with that role or a higher one."""
        return not self.is_guest and ROLES.index(self.role) >= ROLES.index(role)


OPERATOR = Person(key=0, id="", name="", is_guest=False, role="admin")
"""Whoever runs a command on the store itself, and so may read all of it."""


def person_of(player: PlayerRow, row: PersonRow) -> Person:
    return Person(
        key=player.id,
        id=player.public_id,
        name=player.name,
        is_guest=row.password_hash is None,
        role=cast(Role, row.role),
    )


def require_account(viewer: Person | None) -> Person:
    if viewer is None or viewer.is_guest:
        raise Unauthorized("this needs an account")
    return viewer


def require_role(viewer: Person | None, role: Role) -> Person:
    person = require_account(viewer)
    if person.has_role(role):
        return person
    if role == "admin":
        raise Forbidden("only an admin may do this")
    raise Forbidden("only an organiser may do this")
