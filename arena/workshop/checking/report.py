"""What the checklist found. It is stored as JSON, and shown again later."""

from typing import Literal

from msgspec import Struct

from arena.protocol.messages import Description

Status = Literal["passed", "failed", "skipped"]


class Check(Struct, frozen=True):
    """`title`, `problem` and `mend` are constant sentences, which a page can translate.

    The particulars are in `sent` and `received`: lines of `Phrase`s that may quote the bot.
    """

    name: str
    status: Status
    title: str
    problem: str = ""
    """What went wrong, or why the check was skipped."""
    mend: str = ""
    sent: str = ""
    received: str = ""


class Report(Struct, frozen=True):
    passed: bool
    description: Description | None
    """None if the bot gave none, or is somebody else's."""
    checks: list[Check]
    left_out: list[str] = []
    """Games that a bot which claims nothing proved not to play. `description` has the others."""
