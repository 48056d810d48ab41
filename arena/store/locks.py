"""What a write is about. Writes about different things go side by side.

A write waits for locks only as it begins, and takes them in the order of their numbers, so writes
cannot deadlock over them. One that finds later that it needs a busy lock starts again.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable
from typing import NewType

from sqlalchemy import Connection
from sqlmodel import Session

Subject = NewType("Subject", str)


def league(key: int) -> Subject:
    """Its fixtures, totals, draws and log."""
    return Subject(f"league {key}")


def ladder(variant: str, league_key: int | None = None, series_key: int | None = None) -> Subject:
    """All its seasons, with their ratings and ranked matches. The keys are for a class's."""
    return Subject(f"ladder {variant} {league_key} {series_key}")


def player(key: int) -> Subject:
    """Statistics, a bot's state, caps and results, and a person's search and open tables."""
    return Subject(f"player {key}")


def unique(name: str) -> Subject:
    """For whoever is about to take it, such as a room's code."""
    return Subject(f"name {name}")


def numbers_of(subjects: Iterable[str]) -> list[int]:
    digests = (hashlib.blake2b(subject.encode(), digest_size=8).digest() for subject in subjects)
    return sorted({int.from_bytes(digest, signed=True) for digest in digests})


class Contended(BaseException):
    """Rolls a write back, to begin again. No handler of the work's own errors may catch it."""

    def __init__(self, subjects: Collection[Subject]) -> None:
        self.subjects = subjects


class Held:
    """The locks of one transaction."""

    def __init__(
        self, subjects: Iterable[Subject], try_locks: Callable[[Connection, list[int]], bool]
    ) -> None:
        self.subjects = set(subjects)
        self.try_locks = try_locks


def hold(session: Session, *subjects: Subject) -> None:
    """Call it before reading what will be changed. It is free for what the write is `about`."""
    held: Held | None = session.info[Held]
    if held is None or not (more := set(subjects) - held.subjects):
        return
    held.subjects |= more
    if not held.try_locks(session.connection(), numbers_of(more)):
        raise Contended(held.subjects)
    # What was read before the lock may have changed since.
    session.flush()
    session.expire_all()
