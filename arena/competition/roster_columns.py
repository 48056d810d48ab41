"""What the headings of a roster mean, in English or Spanish."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

Column = Literal[
    "ignore", "name", "first", "surname", "id", "team",
    "partner", "partner_first", "partner_surname", "partner_id",
    "third", "third_first", "third_surname", "third_id",
]  # fmt: skip
SEATS: tuple[tuple[Column, Column, Column, Column], ...] = (
    ("first", "name", "surname", "id"),
    ("partner_first", "partner", "partner_surname", "partner_id"),
    ("third_first", "third", "third_surname", "third_id"),
)
NAMING: frozenset[Column] = frozenset(("name", "first", "surname"))

_LONGEST_HEADING = 60


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _words("de del la el y e and of the s a o full completo completa")
_PERSON = _words(
    "student students pupil player players participant member person entrant alumno alumna alumnos"
    " alumnas alumnado estudiante estudiantes jugador jugadora jugadores participante participantes"
    " integrante socio socia persona"
)
_PARTNER = _words("partner partners teammate companero companera pareja")
_TEAM = _words("team pair trio equipo dupla terna terceto")
_SECOND = _words("2 second segundo")
_THIRD = _words("3 third tercer tercero tercera")
_NAME = _words("name names nombre nombres fullname")
_FIRST = _words("firstname forename givenname")
_SURNAME = _words("surname surnames lastname familyname apellido apellidos")
_ID = _words("id legajo matricula dni nia padron documento expediente identificador identifier")
_NUMBER = _words("number no n num nro numero code codigo")
_QUALIFIERS = _words("first given last family outside external externo primer segundo second pila")
_KNOWN = _PERSON | _PARTNER | _TEAM | _NAME | _FIRST | _SURNAME | _ID | _NUMBER | _QUALIFIERS


def column_of(heading: str, size: int = 2) -> Column:
    """`size` is how many people an entry may have."""
    heading = re.sub(r"\([^()]*\)", " ", heading)
    if len(heading) > _LONGEST_HEADING:
        return "ignore"
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    folded = unicodedata.normalize("NFKD", spaced.replace("º", " ")).casefold()
    bare = "".join(c for c in folded if unicodedata.category(c) not in ("Mn", "Cf"))
    words = set(re.findall(r"[^\W\d_]+|\d+", bare)) - _FILLER
    if not words <= _KNOWN | {"1", "2"} | (_THIRD if size == 3 else set()):
        return "ignore"
    # In a trio, "Partner 2" is the third person.
    is_third = size == 3 and bool(words & _THIRD or (words & _SECOND and words & _PARTNER))
    first, name, surname, outside_id = SEATS[2 if is_third else bool(words & (_PARTNER | _SECOND))]
    if words & _TEAM:
        return "team"
    # A bare "No." counts the rows; a student's number is an id.
    if words & _ID or (words & _NUMBER and words & (_PERSON | _PARTNER)):
        return outside_id
    if words & ({"last", "family"} if words & _NAME else _SURNAME):
        return surname
    if words & _FIRST or (words & _NAME and words & {"first", "given", "pila"}):
        return first
    if words & (_NAME | _PERSON | _PARTNER | _THIRD - {"3"}):
        return name
    return "ignore"


def columns_of(headings: Sequence[str], size: int = 2) -> list[Column]:
    """By position. There are none unless some column holds names."""
    if len(headings) == 1 and re.search(r"\d", headings[0]):
        # Alone on its line, "Player 1" is somebody.
        return []
    columns = [column_of(heading, size) for heading in headings]
    has_partner = "partner" in columns or "partner_first" in columns
    for index, column in enumerate(columns):
        if column == "partner_surname" and not has_partner:
            # "Apellido 2" is the same person's second surname.
            columns[index] = "surname"
        elif (
            column == "id"
            and "id" in (earlier := columns[:index])
            and {"partner", "partner_surname"} & {*earlier}
        ):
            is_third = {"third", "third_surname"} & {*earlier}
            columns[index] = "third_id" if is_third else "partner_id"
    return columns if NAMING & set(columns) else []
