"""What a route's handler may ask for, and how a module's handlers are found."""

from collections.abc import Mapping

from litestar.di import NamedDependency
from litestar.handlers import BaseRouteHandler

from arena.core.context import Arena
from arena.core.person import Person

TheArena = NamedDependency[Arena]
"""For a parameter called `arena`."""
Viewer = NamedDependency[Person | None]
"""For a parameter called `viewer`."""


def handlers_in(*namespaces: Mapping[str, object]) -> list[BaseRouteHandler]:
    values = (value for namespace in namespaces for value in namespace.values())
    return [value for value in values if isinstance(value, BaseRouteHandler)]


GZIP_LEVEL = 5
COMPRESSES_ITSELF = "compresses_itself"
"""The `opt` of a handler that gives many the same answer, and so compresses it once."""
