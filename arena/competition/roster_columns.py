"""What the headings of a roster mean, in English or Spanish."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

Field = Literal["name", "first", "surname", "id", "team"]
Column = tuple[Field, int]
"""What a column holds, and for which member of the entry: 0, or 1 for the partner."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _words("de del la el y e and of the s a o full completo completa")
_PERSON = _words(
    "student students pupil player players participant member person entrant alumno alumna alumnos"
    " alumnas alumnado estudiante estudiantes jugador jugadora jugadores participante participantes"
    " integrante socio socia persona"
)
_PARTNER = _words("partner partners teammate companero companera pareja")
_TEAM = _words("team pair equipo dupla")
_NAME = _words("name names nombre nombres fullname")
_FIRST = _words("firstname forename givenname")
_SURNAME = _words("surname surnames lastname familyname apellido apellidos")
_ID = _words("id legajo matricula dni nia padron documento expediente identificador identifier")
_NUMBER = _words("number no n num nro numero code codigo")
_QUALIFIERS = _words("first given last family outside external externo primer segundo second pila")
_KNOWN = _PERSON | _PARTNER | _TEAM | _NAME | _FIRST | _SURNAME | _ID | _NUMBER | _QUALIFIERS


def column_of(heading: str) -> Column | None:
    """None for a heading that means nothing here, such as a mark or an e-mail address."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\(.*?\)", " ", heading))
    folded = unicodedata.normalize("NFKD", spaced.replace("º", " ")).casefold()
    bare = "".join(c for c in folded if unicodedata.category(c) not in ("Mn", "Cf"))
    words = set(re.findall(r"[^\W\d_]+|\d+", bare)) - _FILLER
    if not words <= _KNOWN | {"1", "2"}:
        return None
    member = int(bool(words & (_PARTNER | {"2", "second", "segundo"})))
    # A bare "No." counts the rows; a student's number is an id.
    if words & _TEAM:
        return ("team", 0)
    if words & _ID or (words & _NUMBER and words & (_PERSON | _PARTNER)):
        return ("id", member)
    if words & _SURNAME:
        return ("name" if words & _NAME else "surname", member)
    if words & _NAME and words & {"last", "family"}:
        return ("surname", member)
    if words & _FIRST or (words & _NAME and words & {"first", "given", "pila"}):
        return ("first", member)
    if words & (_NAME | _PERSON | _PARTNER):
        return ("name", member)
    return None


def columns_of(headings: Sequence[str]) -> list[Column | None]:
    """By position. All None unless some column holds names."""
    if len(headings) == 1 and re.search(r"\d", headings[0]):
        # Alone on its line, "Player 1" is somebody.
        return [None]
    columns = [column_of(heading) for heading in headings]
    has_partner = ("name", 1) in columns or ("first", 1) in columns
    for index, column in enumerate(columns):
        earlier = columns[:index]
        if column == ("surname", 1) and not has_partner:
            # "Apellido 2" is the same person's second surname.
            columns[index] = ("surname", 0)
        elif (
            column == ("id", 0) and column in earlier and {("name", 1), ("surname", 1)} & {*earlier}
        ):
            columns[index] = ("id", 1)
    has_names = any(column in (("name", 0), ("first", 0), ("surname", 0)) for column in columns)
    return columns if has_names else [None] * len(columns)
