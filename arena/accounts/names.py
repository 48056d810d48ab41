"""What people may be called. Nobody can pass for an account holder or for a house bot."""

import secrets
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.accounts.lookalikes import likeness, look_alike, spelling
from arena.accounts.queries import PersonRows, people
from arena.competition.names import clean_name, composed, name_key
from arena.core.errors import Invalid, Refused
from arena.errors import ArenaError, Phrase
from arena.sdk.loading import house_bots
from arena.store.plain import run
from arena.store.tables import PersonRow, PlayerRow

MAX_NAME_LENGTH = 30
DELETED_NAME = "Anónimo"
"""Like guests' names and the calls, it is Spanish in every language."""

SPANISH_LEVELS = {"al azar": "random", "fácil": "easy", "difícil": "hard"}
"""What Spanish pages call the house bots."""

_RESERVED = (
    *("random", "easy", "normal", "hard", *SPANISH_LEVELS, "facil", "dificil"),
    *("computer", "the computer", "computadora", "la computadora", "la máquina"),
    *("anonymous", DELETED_NAME, "Anonimo", "Bot anónimo", "Naipes Arena", "NaipesArena"),
)
_FOR_ADMINS = ("admin", "administrator", "administrador", "administradora")
_KEYS_IN_A_QUERY = 10_000
_IS_ACCOUNT = col(PersonRow.password_hash).is_not(None)
_TAKEN = select(PersonRow.player_id).where(PersonRow.likeness == bindparam("likeness")).limit(1)
_NEAR = people().where(
    (col(PersonRow.likeness) == bindparam("likeness")) | (PersonRow.name_key == bindparam("key"))
)
# The adjectives have one form for both genders.
_ANIMALS = (
    *("Puma", "Tero", "Hornero", "Carpincho", "Ñandú", "Cóndor", "Jaguar", "Guanaco"),
    *("Tucán", "Lince", "Halcón", "Colibrí", "Pingüino", "Delfín", "Búho", "Yacaré"),
)
_TRAITS = (
    *("Audaz", "Veloz", "Alegre", "Sagaz", "Tenaz", "Valiente", "Feliz", "Gentil"),
    *("Noble", "Cortés", "Hábil", "Jovial", "Leal", "Ágil", "Prudente", "Elegante"),
)


def checked_name(text: str, *, for_admin: bool = False) -> str:
    """The name as it will be shown, or an error that says what is wrong with it."""
    if len(composed(text)) > MAX_NAME_LENGTH:
        raise Invalid(Phrase("a name has at most %(limit)s characters", limit=MAX_NAME_LENGTH))
    if not likeness(text):
        raise Invalid("a name needs at least one letter or digit")
    try:
        name = clean_name(text)
    except ArenaError:
        raise Invalid("a name cannot hold control characters") from None
    if is_reserved(name, for_admin=for_admin):
        raise Invalid("that name is kept for the site and its bots: choose another")
    return name


def is_reserved(name: str, *, for_admin: bool = False) -> bool:
    return passes_for(name, (*_RESERVED, *house_bots(), *(() if for_admin else _FOR_ADMINS)))


def passes_for(name: str, others: Iterable[str]) -> bool:
    """With or without a number, since a bot in several seats is shown as `easy (2)`."""
    forms = {name, name.rstrip("0123456789() ")}
    others, keys = tuple(others), {key for f in forms for key in (likeness(f), name_key(f))}
    if keys.isdisjoint(_keys_of(others)):
        return False
    return any(look_alike(form, other) for other in others for form in forms)


@lru_cache(maxsize=64)
def _keys_of(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(key for name in names for key in (likeness(name), name_key(name)))


def account_named(session: Session, name: str) -> PersonRows | None:
    """In any case, but never one whose name only looks like it."""
    key = name_key(name.encode(errors="replace").decode())
    return session.exec(people().where(PersonRow.name_key == key, _IS_ACCOUNT)).first()


def account_spelled(session: Session, name: str) -> PersonRows | None:
    """For signing in, where the password says who is meant: punctuation may differ too."""
    alike = session.exec(people().where(PersonRow.likeness == likeness(name), _IS_ACCOUNT))
    spelled = [rows for rows in alike if spelling(rows[0].name) == spelling(name)]
    return account_named(session, name) or next(iter(spelled), None)


def accounts_like(session: Session, name: str) -> set[int]:
    """The keys of the accounts that somebody with this name could be taken for."""
    return {player.id for player, row in _namesakes(session, name) if row.password_hash is not None}


def give_name(session: Session, player: PlayerRow, person: PersonRow, name: str) -> None:
    """Name somebody. Guests who went by an account's new name get a number after theirs."""
    if accounts_like(session, name) - {player.id}:
        raise Refused("an account has that name, or one that looks like it: choose another")
    if person.password_hash is not None:
        for guest, row in _namesakes(session, name):
            if guest.id != player.id:
                _set_name(guest, row, _numbered(session, guest.name))
    _set_name(player, person, name)


def generated_name(session: Session) -> str:
    """Such as `Carpincho Audaz 27`."""
    return _numbered(session, f"{secrets.choice(_ANIMALS)} {secrets.choice(_TRAITS)}")


def names_for_guests(session: Session, known_as: Sequence[str]) -> list[str]:
    """As near to names from a list as guests' may be."""
    names = [name[:MAX_NAME_LENGTH].rstrip() for name in known_as]
    near = {key for _, row in accounts_near(session, names) for key in (row.likeness, row.name_key)}

    def name_for(name: str) -> str:
        if not likeness(name) or is_reserved(name):
            return generated_name(session)
        may_be_taken = likeness(name) in near or name_key(name) in near
        return _numbered(session, name) if may_be_taken and accounts_like(session, name) else name

    return list(map(name_for, names))


def accounts_near(session: Session, names: Collection[str]) -> list[PersonRows]:
    """All whose names could look like any of these, and some more."""
    found: dict[int, PersonRows] = {}
    for column, key_of in ((PersonRow.likeness, likeness), (PersonRow.name_key, name_key)):
        for keys in in_batches(map(key_of, names)):
            rows = session.exec(people().where(col(column).in_(keys), _IS_ACCOUNT))
            found |= {player.id: (player, person) for player, person in rows}
    return list(found.values())


def in_batches(keys: Iterable[str]) -> list[list[str]]:
    """Few enough for one query each."""
    distinct = list(set(keys))
    return [distinct[n : n + _KEYS_IN_A_QUERY] for n in range(0, len(distinct), _KEYS_IN_A_QUERY)]


def _numbered(session: Session, stem: str) -> str:
    ceiling = 100
    while True:
        number = f" {secrets.randbelow(ceiling - 2) + 2}"
        name = stem[: MAX_NAME_LENGTH - len(number)].rstrip() + number
        if run(session, _TAKEN, likeness=likeness(name)).first() is None:
            return name
        ceiling *= 2


def _set_name(player: PlayerRow, person: PersonRow, name: str) -> None:
    player.name, person.name_key, person.likeness = name, name_key(name), likeness(name)


def _namesakes(session: Session, name: str) -> list[PersonRows]:
    near = session.exec(_NEAR, params={"likeness": likeness(name), "key": name_key(name)})
    return [rows for rows in near if look_alike(name, rows[0].name)]
