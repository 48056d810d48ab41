"""What cards, calls, variants and faults are called on the site."""

from arena.games import SUIT_NAMES, get_variant, rank_of, suit_of
from arena.games.truco import TrucoVariant
from arena.games.tute import TuteVariant
from arena.protocol.messages import FaultReason
from arena.site.i18n import _, ngettext


def suit_name(suit: str) -> str:
    """Suits keep their Spanish names in every language, as the calls do."""
    return SUIT_NAMES[suit]


def card_name(card: str) -> str:
    rank, suit = rank_of(card), suit_name(suit_of(card))
    if rank == 1:
        return _("ace of %(suit)s", suit=suit)
    figure = {10: "sota", 11: "caballo", 12: "rey"}.get(rank)
    return _("%(rank)s of %(suit)s", rank=figure or rank, suit=suit)


def call_name(word: str) -> str:
    """`vale-cuatro` as it is spoken."""
    return word.replace("-", " ")


def game_name(variant: str) -> str:
    return get_variant(variant).game.title()


def variant_name(name: str) -> str:
    """Such as `Truco in pairs, to 30, with flor`."""
    variant = get_variant(name)
    seating = {2: _("%(game)s for two", game=game_name(name))}
    seating[3] = _("%(game)s for three", game=game_name(name))
    seating[4] = _("%(game)s in pairs", game=game_name(name))
    parts = [seating[variant.players]]
    if isinstance(variant, TuteVariant):
        parts.append(ngettext("to %(num)s hand", "to %(num)s hands", variant.target))
        if variant.relaxed:
            parts.append(_("relaxed"))
    else:
        parts.append(_("to %(target)s", target=variant.target))
    if isinstance(variant, TrucoVariant) and variant.flor:
        parts.append(_("with flor"))
    return ", ".join(parts)


def fault_sentence(reason: FaultReason, name: str) -> str:
    return {
        "late": _("%(name)s ran out of time, so the default action was played.", name=name),
        "illegal": _("%(name)s chose an illegal action, so the default was played.", name=name),
        "unreachable": _("%(name)s was unreachable, so the default action was played.", name=name),
        "error": _("%(name)s failed with an error, so the default action was played.", name=name),
    }[reason]
