"""Where points go in Truco, and the choices that send them there."""

from arena.errors import Phrase
from arena.games import TrucoView
from arena.games.truco import STRENGTH, duels_of
from arena.games.truco.envido import ENVIDO_CALLS
from arena.workshop.reporting.ledger import Heading, Ledger

_TRUCO_CALLS = ("truco", "retruco", "vale-cuatro")
_HIGH_COUNT = 27


def _split(view: TrucoView, side: int, points: int) -> dict[str, int]:
    *earlier, latest = duels_of(view)
    if latest.actions or not earlier:
        return {_part(latest): points}
    # The move that ends a duel also announces any flor of the next.
    won = min(points, earlier[-1].stake) if earlier[-1].hand_winner == side else 0
    return {part: n for part, n in ((_part(earlier[-1]), won), ("flor", points - won)) if n}


def _part(view: TrucoView) -> str:
    if view.hand_winner is None and view.envido_winner is None:
        return "flor"
    bet, words = ("envido", ENVIDO_CALLS) if view.hand_winner is None else ("truco", _TRUCO_CALLS)
    callers = [seat for seat, act in zip(view.actors, view.actions, strict=True) if act in words]
    if not callers:
        return "mazo" if view.actions[-1] == "mazo" else "played-out"
    is_ours = callers[-1] % len(view.score) == view.side
    if view.actions[-1] == "no-quiero":
        return f"{bet}-called-refused" if is_ours else f"{bet}-refused"
    return f"{bet}-called-accepted" if is_ours else f"{bet}-accepted"


def _chosen(view: TrucoView, action: str) -> dict[str, bool]:
    count = "high" if (view.envido_count or 0) >= _HIGH_COUNT else "low"
    played = [card for seat, card in view.played if seat == view.seat]
    best = max(STRENGTH[card] for card in (*view.cards, *played))
    cards = "high" if best >= STRENGTH["3o"] else "low"
    may_envido = any(word in view.legal_actions for word in ENVIDO_CALLS)
    may_truco = any(word in view.legal_actions for word in _TRUCO_CALLS)
    chosen = {}
    if view.call in ENVIDO_CALLS:
        chosen[f"refuses-envido-{count}"] = action == "no-quiero"
        if may_envido:
            chosen["raises-envido"] = action in ENVIDO_CALLS
        return chosen
    if may_envido:
        chosen[f"calls-envido-{count}"] = action in ENVIDO_CALLS
    if view.call in _TRUCO_CALLS:
        chosen[f"refuses-truco-{cards}"] = action == "no-quiero"
        if may_truco:
            chosen["raises-truco"] = action in _TRUCO_CALLS
    elif view.call is None:
        chosen["mazo"] = action == "mazo"
        if may_truco and view.trick_winners:
            chosen[f"calls-truco-late-{cards}"] = action in _TRUCO_CALLS
        elif may_truco:
            chosen["calls-truco-early"] = action in _TRUCO_CALLS
    return chosen


LEDGER = Ledger(
    unit=Phrase("These are points of the score. A raise counts as a call by the side that raised."),
    headings={
        "envido": Heading(
            Phrase("Envido"),
            {
                "envido-called-refused": Phrase("Called, and the rival refused"),
                "envido-called-accepted": Phrase("Called, and the rival accepted"),
                "envido-accepted": Phrase("Accepted the rival’s call"),
                "envido-refused": Phrase("Refused the rival’s call"),
            },
        ),
        "truco": Heading(
            Phrase("Truco and card play"),
            {
                "truco-called-refused": Phrase("Called, and the rival refused"),
                "truco-called-accepted": Phrase("Called, and the rival accepted"),
                "truco-accepted": Phrase("Accepted the rival’s call"),
                "truco-refused": Phrase("Refused the rival’s call"),
                "played-out": Phrase("Played out with no truco"),
                "mazo": Phrase("Thrown in with no truco"),
            },
        ),
        "flor": Heading(Phrase("Flor"), {"flor": Phrase("Flor")}),
    },
    split=_split,
    choices={
        "calls-envido-high": Phrase("Calls envido with 27 or more"),
        "calls-envido-low": Phrase("Calls envido with under 27"),
        "refuses-envido-high": Phrase("Refuses an envido with 27 or more"),
        "refuses-envido-low": Phrase("Refuses an envido with under 27"),
        "raises-envido": Phrase("Raises an envido"),
        "calls-truco-early": Phrase("Calls truco in the first trick"),
        "calls-truco-late-high": Phrase("Calls truco later, when dealt a 3 or better"),
        "calls-truco-late-low": Phrase("Calls truco later, when dealt nothing above a 2"),
        "refuses-truco-high": Phrase("Refuses a truco, when dealt a 3 or better"),
        "refuses-truco-low": Phrase("Refuses a truco, when dealt nothing above a 2"),
        "raises-truco": Phrase("Raises a truco"),
        "mazo": Phrase("Throws in its hand"),
    },
    chosen=_chosen,
    matches=200,
)
