"""A bot for Truco, Tute and Brisca. Start by changing `decide`."""

import os

from arena.games import DECK, truco, tute
from arena.sdk import Bot, BriscaView, Choice, TrucoView, Turn, TuteView

NAME = "starter"
# Your account on the site. Nobody else can submit a bot that names you.
OWNER = ""


def decide(turn: Turn) -> Choice:
    """Return one of `turn.legal_actions`, alone or with a note that only you will see."""
    if isinstance(turn.view, TrucoView):
        return play_truco(turn.view)
    if isinstance(turn.view, TuteView | BriscaView):
        return play_tute(turn.view)
    return turn.rng.choice(turn.legal_actions)


def play_truco(view: TrucoView) -> Choice:
    good_count = (view.envido_count or 0) >= 27
    good_cards = any(truco.STRENGTH[card] >= truco.STRENGTH["3o"] for card in view.cards)

    if view.call is not None:
        worth_it = good_count if "envido" in view.call else good_cards
        return "quiero" if worth_it else "no-quiero"
    if good_count and "envido" in view.legal_actions:
        return "envido", f"I have {view.envido_count}"
    if good_cards and "truco" in view.legal_actions:
        return "truco"

    weakest_first = sorted(view.cards, key=truco.STRENGTH.__getitem__)
    to_beat = max((truco.STRENGTH[card] for card in view.trick), default=-1)
    winners = [card for card in weakest_first if truco.STRENGTH[card] > to_beat]
    return (winners or weakest_first)[0]


def play_tute(view: TuteView | BriscaView) -> Choice:
    """Brisca's tricks are won in the same way, so this plays both."""
    words = [action for action in view.legal_actions if action not in DECK]
    if words:
        return "tute" if "tute" in words else words[0]

    def worth(card: str) -> int:
        return tute.STRENGTH[card] + (10 if card[-1] == view.trump else 0)

    cheapest_first = sorted(view.legal_actions, key=worth)
    if not view.trick:
        return cheapest_first[0]
    winning = view.trick[tute.winning_position(view.trick, view.trump)]
    winners = [card for card in cheapest_first if tute.beats(card, winning, view.trump)]
    # Take the trick with the best card of its suit, but spend a trump only on an ace or a three.
    if plain := [card for card in winners if card[-1] != view.trump]:
        return plain[-1], "it is winning the trick"
    if winners and any(tute.POINTS[card] >= 10 for card in view.trick):
        return winners[0], "it is worth a trump"
    return cheapest_first[0]


bot = Bot(
    decide,
    name=NAME,
    owner=os.environ.get("ARENA_BOT_OWNER") or OWNER,
    # Leave out any game that you do not want to play.
    variants=["truco", "tute", "brisca"],
)
