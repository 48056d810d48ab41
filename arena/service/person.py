"""Who is asking."""

from typing import Literal

from msgspec import Struct

Role = Literal["player", "organiser", "admin"]


class Person(Struct, frozen=True, kw_only=True):
    """A guest or an account holder."""

    key: int
    """Their `PlayerRow`'s id."""
    id: str
    name: str
    is_guest: bool = True
    role: Role = "player"
