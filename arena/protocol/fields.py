"""Writing and reading a flat message's fields as a row of values, in the order of their names.

A repeated field is a tuple, and an optional one that is unset is None.
"""

from collections.abc import Callable, Sequence
from itertools import compress
from operator import ne
from typing import Any

from google.protobuf.message import Message


def writer(descriptor: Any, names: Sequence[str]) -> Callable[[Sequence[Any]], dict[str, Any]]:
    """Gives only the fields that are worth the message's while: most are empty."""
    unset = _unset(descriptor, names)
    return lambda values: dict(compress(zip(names, values, strict=True), map(ne, values, unset)))


def reader(descriptor: Any, names: Sequence[str]) -> Callable[[Message], list[Any]]:
    unset = _unset(descriptor, names)
    fields = [descriptor.fields_by_name[name] for name in names]
    shapes = {field: (place, field.is_repeated) for place, field in enumerate(fields)}

    def read(message: Message) -> list[Any]:
        values = unset.copy()
        for field, value in message.ListFields():
            place, is_repeated = shapes[field]
            values[place] = tuple(value[:]) if is_repeated else value
        return values

    return read


def _unset(descriptor: Any, names: Sequence[str]) -> list[Any]:
    fields = [descriptor.fields_by_name[name] for name in names]
    return [() if f.is_repeated else None if f.has_presence else f.default_value for f in fields]
