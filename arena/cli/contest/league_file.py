"""A league file that takes its entrants from a folder of hand-ins."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from arena.competition.terms import CONTEST_KEYS, Terms, terms_in
from arena.competition.toml_sections import MAX_FILE_BYTES, Section, parse_toml
from arena.leagues.publishing.reading import HAND_IN as HAND_IN
from arena.textfiles import read_text


class Contest(Struct, frozen=True):
    source: Path
    roster: Path | None
    listed: Terms
    """With only the entrants that the file itself names."""
    top: Section

    def terms_with(self, hashes: Iterable[tuple[str, str]]) -> Terms:
        """Given the name and the hash of each hand-in that plays."""
        named = cast(list[object], self.top.values.get("entrants", []))
        entrants = [*named, *({"name": name, "bot": HAND_IN + sha256} for name, sha256 in hashes)]
        top = replace(self.top, values={**self.top.values, "entrants": entrants})
        return terms_in(top, more_may_enter=False)


def read_contest(file: Path) -> Contest | None:
    """None for a league file that names all its entrants."""
    top = parse_toml(read_text(file, MAX_FILE_BYTES), str(file))
    rest = replace(top, values={k: v for k, v in top.values.items() if k not in CONTEST_KEYS})
    if len(rest.values) == len(top.values):
        return None
    listed = terms_in(rest, more_may_enter=True)

    def path_at(key: str) -> Path:
        path = file.parent / Path(top.text(key)).expanduser()
        if not path.exists():
            raise top.error(key, f"there is no {str(path)!r}")
        return path

    source = path_at("entrants_from")
    return Contest(source, path_at("roster") if "roster" in top.values else None, listed, rest)
