"""Where points go in Tute, and the choices that send them there."""

from collections.abc import Callable

from arena.errors import Phrase
from arena.games import DECK, BriscaView, TuteView, suit_of
from arena.games.tute import POINTS, beats, winning_position
from arena.games.tute.tricks import LAST_TRICK_POINTS
from arena.workshop.reporting.ledger import Heading, Ledger


def _is_big(card: str) -> bool:
    return POINTS.get(card, 0) >= POINTS["3o"]


def kind_of_trick(view: TuteView | BriscaView) -> str:
    """Of the one that has just been taken."""
    leader, led = view.played[-view.players]
    who = "led" if leader % len(view.score) == view.side else "followed"
    what = "trump" if suit_of(led) == view.trump else "big" if _is_big(led) else "small"
    return f"{who}-{what}"


def _split(view: TuteView, _side: int, points: int) -> dict[str, int]:
    if view.actions[-1] not in DECK:
        return {"forty" if view.actions[-1] == f"cante-{view.trump}" else "twenty": points}
    if any(view.cards_left):
        return {kind_of_trick(view): points}
    return {kind_of_trick(view): points - LAST_TRICK_POINTS, "last-trick": LAST_TRICK_POINTS}


def _chosen(view: TuteView | BriscaView, action: str) -> dict[str, bool]:
    def is_trump(card: str) -> bool:
        return card in DECK and suit_of(card) == view.trump

    tests: dict[str, Callable[[str], bool]]
    if any(word not in DECK for word in view.legal_actions):
        tests = {"declares": lambda word: word not in DECK}
    elif not view.trick:
        tests = {
            "leads-trump": is_trump,
            "leads-big": lambda card: _is_big(card) and not is_trump(card),
        }
    else:
        position = winning_position(view.trick, view.trump)
        is_ours = (view.leader + position) % len(view.score) == view.side
        worth = "rich" if any(map(_is_big, view.trick)) else "poor"

        def takes(card: str) -> bool:
            return beats(card, view.trick[position], view.trump)

        if is_ours:
            tests = {"feeds-partner": _is_big}
        else:
            tests = {
                f"takes-{worth}": takes,
                "gives-points": lambda card: POINTS[card] > 0 and not takes(card),
            }
    # A choice is open only where the rules leave both ways.
    return {
        name: test(action)
        for name, test in tests.items()
        if len(set(map(test, view.legal_actions))) == 2
    }


LEDGER = Ledger(
    unit=Phrase("These are points within hands. Those lost are what its rivals took."),
    headings={
        "led": Heading(
            Phrase("Tricks that its side led"),
            {
                "led-trump": Phrase("Led with a trump"),
                "led-big": Phrase("Led with another ace or three"),
                "led-small": Phrase("Led with a lower card"),
            },
        ),
        "followed": Heading(
            Phrase("Tricks that a rival led"),
            {
                "followed-trump": Phrase("Led with a trump"),
                "followed-big": Phrase("Led with another ace or three"),
                "followed-small": Phrase("Led with a lower card"),
            },
        ),
        "cantes": Heading(
            Phrase("Cantes"), {"forty": Phrase("Forties"), "twenty": Phrase("Twenties")}
        ),
        "last-trick": Heading(Phrase("The last trick"), {"last-trick": Phrase("The last trick")}),
    },
    split=_split,
    choices={
        "declares": Phrase("Sings or swaps when it may"),
        "leads-trump": Phrase("Leads a trump"),
        "leads-big": Phrase("Leads an ace or a three that is no trump"),
        "takes-rich": Phrase("Takes a trick that holds an ace or a three"),
        "takes-poor": Phrase("Takes a trick that holds neither an ace nor a three"),
        "gives-points": Phrase("Drops points on a trick that a rival is winning"),
        "feeds-partner": Phrase("Adds an ace or a three to its partner’s trick"),
    },
    chosen=_chosen,
    matches=40,
    one_turn_in=3,
)
