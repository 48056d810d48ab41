"""The kinds of situation that a bot must be able to answer, and which of them a view is."""

from arena.errors import Phrase
from arena.games import DECK, TrucoView, TuteView, View, suit_of
from arena.games.truco import PARDA, SON_BUENAS
from arena.games.tute import beats, winning_position


def kinds_of(view: View) -> tuple[str, ...]:
    """The main kind first, and then whatever else is notable."""
    if isinstance(view, TrucoView):
        main, notable = _truco_kind(view), _truco_notable(view)
    else:
        assert isinstance(view, TuteView)
        main, notable = _tute_kind(view), _tute_notable(view)
    words = [f"may say {action}" for action in view.legal_actions if action not in DECK]
    return (main, *(kind for kind, holds in notable.items() if holds), *words)


def _truco_kind(view: TrucoView) -> str:
    if view.call is None:
        if "envido" in view.legal_actions:
            return Phrase("playing a card while the envido is open")
        if view.raiser not in (None, view.side) or view.stake == 4:
            return Phrase("playing a card with no call to make")
        return Phrase("playing a card with the hand worth %(stake)s", stake=view.stake)
    if view.envido_chain == ("envido", "envido") and view.call == "envido":
        return Phrase("answering a second envido")
    if view.call == "truco" and "envido" in view.legal_actions:
        return Phrase("answering truco while the envido is open")
    return Phrase("answering %(call)s", call=view.call)


def _truco_notable(view: TrucoView) -> dict[str, bool]:
    playing = view.call is None
    return {
        Phrase("nothing has happened yet"): not view.actions,
        Phrase("leading"): playing and not view.trick,
        Phrase("following"): playing and bool(view.trick),
        Phrase("with one card left"): playing and len(view.cards) == 1,
        Phrase("with no cards left"): not view.cards,
        Phrase("after a parda"): PARDA in view.trick_winners,
        Phrase("after son buenas"): SON_BUENAS in view.declared_counts,
        Phrase("a truco is waiting"): view.truco_waiting,
        Phrase("the partner has passed"): view.actions[-1:] == ("paso",),
        Phrase("somebody has flor"): bool(view.flor_seats),
    }


def _tute_kind(view: TuteView) -> str:
    if not view.trick:
        return Phrase("leading") if view.trick_winners else Phrase("leading the first trick")
    if not view.arrastre:
        return Phrase("following freely")
    position = winning_position(view.trick, view.trump)
    winning, led = view.trick[position], suit_of(view.trick[0])
    follows = any(suit_of(card) == led for card in view.cards)
    able = [card for card in view.cards if not follows or suit_of(card) == led]
    winners = tuple(card for card in able if beats(card, winning, view.trump))
    if not winners or (follows and len(winners) == len(able)):
        return Phrase("having to follow suit") if follows else Phrase("discarding")
    if view.variant.endswith("-relaxed") and position == len(view.trick) - 2:
        return Phrase("not having to beat the partner")
    if follows:
        return Phrase("having to beat the winning card")
    return Phrase("having to trump") if suit_of(winning) == led else Phrase("having to overtrump")


def _tute_notable(view: TuteView) -> dict[str, bool]:
    return {
        Phrase("with one legal card of several"): len(view.legal_actions) == 1 < len(view.cards),
        Phrase("with one card left"): len(view.cards) == 1,
        Phrase("after a cante"): bool(view.sung),
        Phrase("after a swap"): "cambio" in view.actions,
    }
