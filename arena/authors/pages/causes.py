"""The causes of faults, and a checklist's findings, in the visitor's language.

They are stored as the English that records and bots are given, so each is known by its template.
"""

import re
from functools import cache

from babel.messages.pofile import read_po

from arena.errors import Phrase
from arena.games import GAMES
from arena.site.i18n import SOURCE_LANGUAGE, catalogue_path, language
from arena.site.wording import error_text

_WRITTEN_IN = (
    *("arena/games/", "arena/sdk/", "arena/seats/", "arena/workshop/checking/"),
    "arena/authors/gateway/",
    *(f"arena/looks/{game}/situations.py" for game in GAMES),
)
_PLACEHOLDER = re.compile(r"%\((\w+)\)s")
# Sentences are also strung together, so only these values and quotations may hold a joint.
_JOINT = re.compile(r"[,:] ")
_FREE = dict.fromkeys(("cause", "text", "chain"), ".*?")
_VALUE = rf"""'.*?'|".*?"|(?:(?!{_JOINT.pattern}).)*?"""


def cause_text(stored: str) -> str:
    """Line by line. What the bot or gRPC said stays as it is."""
    if language.get() == SOURCE_LANGUAGE:
        return stored
    return "\n".join(map(_translated, stored.split("\n")))


def _translated(text: str) -> str:
    for template, pattern in _templates(language.get()):
        if found := pattern.fullmatch(text):
            values = {
                name: _translated(value) if name == "cause" else value
                for name, value in found.groupdict().items()
            }
            return error_text(Phrase(template, **values))
    if joint := _JOINT.search(text):
        return _translated(text[: joint.start()]) + joint[0] + _translated(text[joint.end() :])
    return text


@cache
def _templates(code: str) -> list[tuple[str, re.Pattern[str]]]:
    """The wordiest first, since they are the least likely to fit by chance."""
    with catalogue_path(code).open("rb") as source:
        templates = [
            message.id
            for message in read_po(source)
            if isinstance(message.id, str)
            and any(file.startswith(_WRITTEN_IN) for file, _ in message.locations)
        ]
    templates.sort(key=lambda template: -len(_PLACEHOLDER.sub("", template)))
    return [(template, _pattern_of(template)) for template in templates]


def _pattern_of(template: str) -> re.Pattern[str]:
    words, names = (_PLACEHOLDER.split(template)[start::2] for start in (0, 1))
    gaps = [
        f"(?P={name})" if name in names[:place] else f"(?P<{name}>{_FREE.get(name, _VALUE)})"
        for place, name in enumerate(names)
    ]
    return re.compile("".join(map(str.__add__, map(re.escape, words), [*gaps, ""])))
