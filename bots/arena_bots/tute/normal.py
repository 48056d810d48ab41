"""Tute as a club player: say whatever may be said, and play the card that the rules like best."""

from arena.games import SUITS, TuteView
from arena.sdk import Turn
from arena_bots.tute.masks import PAIR, WORTH, numbering
from arena_bots.tute.rules import Seen, count_cards, merit
from arena_bots.tute.tracking import track
from arena_bots.tute.weights import Columns, column_of, shipped


def decide(turn: Turn, columns: Columns | None = None) -> str:
    view = turn.view
    assert isinstance(view, TuteView)
    if len(view.legal_actions) == 1:
        return view.legal_actions[0]
    if word := best_word(view):
        return word
    weights = (columns or shipped(view.players))[column_of(view.stock_size, len(view.trick))]
    seen, number = seen_in(view), numbering(view.trump)
    return max(view.legal_actions, key=lambda card: merit(seen, weights, number[card]))


def best_word(view: TuteView) -> str | None:
    """The swap comes before a cante, since the card that it brings may make a better one."""
    words = ("tute", "cambio", f"cante-{view.trump}", *(f"cante-{suit}" for suit in SUITS))
    return next((word for word in words if word in view.legal_actions), None)


def seen_in(view: TuteView) -> Seen:
    known = track(view)
    seat = known.seat
    seen = Seen(
        players=view.players,
        tricks=len(view.trick_winners),
        stock=view.stock_size,
        face_up=-1 if known.face_up is None else known.face_up,
        unsung=sum(pair for suit, pair in enumerate(PAIR) if suit not in known.sung),
        played=len(known.trick),
        led=known.trick[0] // 10 if known.trick else 0,
        winning=known.winning,
        partner_wins=view.players == 4 and known.taker == seat ^ 2,
        at_stake=sum(WORTH[card] for card in known.trick),
        hand=known.hand,
        out=known.hidden | sum(known.held) & ~known.hand,
        hidden=known.hidden,
        held=known.held[seat:] + known.held[:seat],
        possible=known.possible[seat:] + known.possible[:seat],
        room=known.room[seat:] + known.room[:seat],
        places=[0] * 40,
        suited=[0.0] * 16,
    )
    count_cards(seen)
    return seen
