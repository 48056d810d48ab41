"""What cards, calls, variants and faults are called on the site."""

from arena.errors import Phrase
from arena.games import DECK, SUIT_NAMES, VARIANTS, get_variant, rank_of, suit_of
from arena.protocol.messages import FaultReason
from arena.site.i18n import _, cached_by_language, catalogue, pgettext
from arena.site.looks import looks_of
from arena.site.preferences import preferences

_SUIT_LETTERS = {name: letter for letter, name in SUIT_NAMES.items()}
_FRENCH_SUITS_IN_SPANISH = {"o": "diamantes", "c": "corazones", "e": "picas", "b": "tréboles"}


def suit_name(suit: str) -> str:
    """As the visitor's deck draws it. Spanish suits keep their names in every language."""
    if preferences.get().deck == "french":
        return {"o": _("diamonds"), "c": _("hearts"), "e": _("spades"), "b": _("clubs")}[suit]
    return SUIT_NAMES[suit]


def spoken_suit_name(suit: str) -> str:
    """For what is said at the table, which is always in Spanish: `¡Veinte en picas!`"""
    return (_FRENCH_SUITS_IN_SPANISH if preferences.get().deck == "french" else SUIT_NAMES)[suit]


def card_name(card: str) -> str:
    rank, suit = rank_of(card), suit_name(suit_of(card))
    if rank == 1:
        return _("ace of %(suit)s", suit=suit)
    figure = {10: "sota", 11: "caballo", 12: "rey"}.get(rank)
    return _("%(rank)s of %(suit)s", rank=figure or rank, suit=suit)


def the_card(card: str) -> str:
    """With its article, which in Spanish depends on the card: `el as`, but `la sota`."""
    if rank_of(card) == 10:
        return pgettext("a sota", "the %(card)s", card=card_name(card))
    return _("the %(card)s", card=card_name(card))


def call_name(word: str) -> str:
    """`vale-cuatro` as it is spoken."""
    return word.replace("-", " ")


def level_name(level: str) -> str:
    ours = {"random": _("Random"), "easy": _("Easy"), "normal": _("Normal"), "hard": _("Hard")}
    return ours.get(level, level)


@cached_by_language
def shown_name(name: str) -> str:
    """A player's or an entrant's name, with the computer's levels in the visitor's language."""
    return " & ".join(map(level_name, name.split(" & ")))


@cached_by_language
def variant_name(name: str) -> str:
    """Such as `Truco in pairs, to 30, with flor`. A stored match may be of one that we lack."""
    if name not in VARIANTS:
        return name
    variant = get_variant(name)
    game = variant.game.title()
    seating = {
        2: _("%(game)s for two", game=game),
        3: _("%(game)s for three", game=game),
        4: _("%(game)s in pairs", game=game),
        6: _("%(game)s for six", game=game),
    }
    return ", ".join([seating[variant.players], *looks_of(name).terms(variant)])


def error_text(error: Exception | str) -> str:
    """An error's message in the visitor's language, with cards and suits as they know them."""
    message = error.args[0] if isinstance(error, Exception) and error.args else error
    if not isinstance(message, Phrase):
        return catalogue().gettext(str(message)) if str(message) else ""
    template = catalogue().gettext(message.template)
    values = {name: _worded(name, value) for name, value in message.values.items()}
    return template % values if values else template


def _worded(name: str, value: object) -> object:
    if isinstance(value, Phrase):
        return error_text(value)
    if name in ("card", "needed") and value in DECK:
        return card_name(str(value))
    if name == "name" and isinstance(value, str):
        return shown_name(value)
    if name == "suit" and value in _SUIT_LETTERS:
        return suit_name(_SUIT_LETTERS[str(value)])
    return value


def fault_sentence(reason: FaultReason, name: str) -> str:
    return {
        "late": _("%(name)s ran out of time, so the default action was played.", name=name),
        "illegal": _("%(name)s chose an illegal action, so the default was played.", name=name),
        "unreachable": _("%(name)s was unreachable, so the default action was played.", name=name),
        "error": _("%(name)s failed with an error, so the default action was played.", name=name),
    }[reason]
