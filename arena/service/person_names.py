"""What people may be called. Nobody can pass for an account holder or for a house bot."""

import secrets
import unicodedata
from functools import cache

from confusable_homoglyphs.confusables import confusables_data  # type: ignore[import-untyped]
from sqlmodel import Session, col, or_, select

from arena.competition.names import clean_name, name_key
from arena.errors import ArenaError, Phrase
from arena.sdk.loading import house_bots
from arena.service.errors import Invalid, Refused
from arena.store.people import PersonRows, people
from arena.store.tables import PersonRow, PlayerRow

MAX_NAME_LENGTH = 30
DELETED_NAME = "Anónimo"
"""Like guests' names and the calls, it is Spanish in every language."""

_RESERVED = (
    *("random", "easy", "normal", "hard", "computer", "the computer", "computadora"),
    *("la computadora", "anonymous", DELETED_NAME, "Naipes Arena"),
)
_FOR_ADMINS = ("admin", "administrator", "administrador")
# The adjectives have one form for both genders.
_ANIMALS = (
    *("Puma", "Tero", "Hornero", "Carpincho", "Ñandú", "Cóndor", "Jaguar", "Guanaco"),
    *("Tucán", "Lince", "Halcón", "Colibrí", "Pingüino", "Delfín", "Búho", "Yacaré"),
)
_TRAITS = (
    *("Audaz", "Veloz", "Alegre", "Sagaz", "Tenaz", "Valiente", "Feliz", "Gentil"),
    *("Noble", "Cortés", "Hábil", "Jovial", "Leal", "Ágil", "Prudente", "Elegante"),
)
# Unicode counts the Hangul fillers as letters, but they are blank.
_ALIKE = str.maketrans("i10", "llo", "\u115f\u1160")


def likeness(name: str) -> str:
    """Equal for names that differ only in case, accents, punctuation or look-alike letters."""
    plain = "".join(map(_as_latin, unicodedata.normalize("NFKD", name))).casefold()
    return "".join(filter(str.isalnum, plain)).translate(_ALIKE).replace("rn", "m")


def checked_name(text: str, *, for_admin: bool = False) -> str:
    """The name as it will be shown, or an error that says what is wrong with it."""
    if len(unicodedata.normalize("NFC", " ".join(text.split()))) > MAX_NAME_LENGTH:
        raise Invalid(Phrase("a name has at most %(limit)s characters", limit=MAX_NAME_LENGTH))
    if not likeness(text):
        raise Invalid("a name needs at least one letter or digit")
    try:
        name = clean_name(text)
    except ArenaError:
        raise Invalid("a name cannot hold control characters") from None
    reserved = {*_RESERVED, *house_bots(), *(() if for_admin else _FOR_ADMINS)}
    # A bot in several seats is shown as `easy (2)`.
    if {likeness(name), likeness(name.rstrip("0123456789() "))} & set(map(likeness, reserved)):
        raise Invalid("that name is kept for the site and its bots: choose another")
    return name


def account_named(session: Session, name: str) -> PersonRows | None:
    """The account with that name, or with one that looks like it."""
    name = name.encode(errors="replace").decode()
    alike = or_(PersonRow.name_key == name_key(name), PersonRow.claim == likeness(name))
    found = session.exec(people().where(alike, col(PersonRow.claim).is_not(None))).all()
    return min(found, key=lambda rows: rows[1].name_key != name_key(name), default=None)


def give_name(session: Session, player: PlayerRow, person: PersonRow, name: str) -> None:
    """Name somebody. Guests who went by an account's new name get a number after theirs."""
    holder = account_named(session, name)
    if holder is not None and holder[0].id != player.id:
        raise Refused("an account has that name, or one that looks like it: choose another")
    _set_name(player, person, name)
    if person.claim is not None:
        namesakes = people().where(PersonRow.likeness == person.claim, PlayerRow.id != player.id)
        for guest in session.exec(namesakes).all():
            _set_name(*guest, _numbered(session, guest[0].name))


def generated_name(session: Session) -> str:
    """Such as `Carpincho Audaz 27`."""
    return _numbered(session, f"{secrets.choice(_ANIMALS)} {secrets.choice(_TRAITS)}")


def _numbered(session: Session, stem: str) -> str:
    ceiling = 100
    while True:
        number = f" {secrets.randbelow(ceiling - 2) + 2}"
        name = stem[: MAX_NAME_LENGTH - len(number)].rstrip() + number
        taken = select(PersonRow.player_id).where(PersonRow.likeness == likeness(name))
        if session.exec(taken.limit(1)).first() is None:
            return name
        ceiling *= 2


def _set_name(player: PlayerRow, person: PersonRow, name: str) -> None:
    player.name, person.name_key, person.likeness = name, name_key(name), likeness(name)
    person.claim = None if person.password_hash is None else person.likeness


def _as_latin(character: str) -> str:
    twins = _latin_twins()
    return twins.get(character) or twins.get(character.swapcase(), character)


@cache
def _latin_twins() -> dict[str, str]:
    # Right-to-left letters are wrapped in direction marks in this table.
    return {
        letter.strip("\u200e"): twin["c"]
        for letter, twins in confusables_data.items()
        if not letter.isascii()
        for twin in twins
        if twin["c"].isascii() and twin["c"].isalnum()
    }
