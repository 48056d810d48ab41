"""Why a move of Tute was a mistake, from what its seat could see."""

from collections.abc import Iterator

from arena.games import DECK, SUITS, TuteView, rank_of, suit_of
from arena.games.tute.state import SWAP_CARD
from arena.looks.tute.card_play import CardPlay
from arena.site.i18n import _
from arena.site.wording import suit_name, the_card
from arena.workshop.reviewing import Mistake


def why(mistake: Mistake) -> list[str]:
    return list(_sentences(mistake))


def _sentences(mistake: Mistake) -> Iterator[str]:
    view, played, better = mistake.view, mistake.played, mistake.better
    assert isinstance(view, TuteView)
    play = CardPlay(view, played, better)
    pairs = [s for s in SUITS if s not in view.sung and {f"11{s}", f"12{s}"} <= set(view.cards)]

    def cante(suit: str) -> str:
        points = 40 if suit == view.trump else 20
        return _("%(points)s in %(suit)s", points=points, suit=suit_name(suit))

    if better == "tute":
        yield _("You could have sung tute, which wins the hand on the spot.")
    elif better.startswith("cante-") and played.startswith("cante-"):
        yield _(
            "You sang %(sung)s when you could have sung %(cante)s, and a trick allows only one.",
            sung=cante(played[-1]),
            cante=cante(better[-1]),
        )
    elif better.startswith("cante-"):
        yield _(
            "You went on without singing %(cante)s, which you may do "
            "only just after taking a trick.",
            cante=cante(better[-1]),
        )
    elif better == "cambio":
        yield play.missed_swap(SWAP_CARD)
    elif played not in DECK:
        yield _("It was better to wait with that, and lead %(better)s.", better=the_card(better))
    elif _breaks_tute(view, played) and not _breaks_tute(view, better):
        yield _(
            "You played %(played)s, and broke up your %(four)s. "
            "After taking a trick, you could have sung tute with them and won the hand.",
            played=the_card(played),
            four=_("four reyes") if rank_of(played) == 12 else _("four caballos"),
        )
    elif suit_of(played) in pairs and _is_half(played) and better != _other_half(played):
        yield _(
            "You played %(played)s, and broke up the %(cante)s that you had yet to sing.",
            played=the_card(played),
            cante=cante(suit_of(played)),
        )
    else:
        yield play.why()
        if pairs and view.trick and play.takes(better) and not play.takes(played):
            best = view.trump if view.trump in pairs else pairs[0]
            if suit_of(better) != best or not _is_half(better):
                yield _("With the trick, you could have sung %(cante)s.", cante=cante(best))
    yield from play.counting(mistake.is_decisive)


def _breaks_tute(view: TuteView, card: str) -> bool:
    return _is_half(card) and all(f"{rank_of(card)}{suit}" in view.cards for suit in SUITS)


def _is_half(card: str) -> bool:
    return rank_of(card) in (11, 12)


def _other_half(card: str) -> str:
    return f"{23 - rank_of(card)}{suit_of(card)}"
