"""Who sits where, and what lies in front of them."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from arena.games import DECK, View
from arena.site.looks import Looks, Question

# From the viewer on, in playing order, which is counter-clockwise.
POSITIONS = {
    2: ("bottom", "top"),
    3: ("bottom", "right", "left"),
    4: ("bottom", "right", "top", "left"),
    6: ("bottom", "right is-lower", "right", "top", "left", "left is-lower"),
}


class PlayedCard(Struct, frozen=True):
    card: str
    past: bool
    """A later trick has been led."""
    won: bool


class HeldCard(Struct, frozen=True):
    card: str
    is_button: bool = False
    is_legal: bool = False
    question: Question | None = None


class Place(Struct, frozen=True, kw_only=True):
    seat: int
    side: int
    position: str
    face_up: tuple[HeldCard, ...]
    face_down: int
    played: tuple[PlayedCard, ...]
    speech: str | None
    marks: tuple[str, ...]


def places_at(
    view: View,
    looks: Looks,
    hands: Sequence[Sequence[str]] | None,
    legal: Sequence[str] | None,
    questions: Mapping[str, Question],
) -> list[Place]:
    """With `legal`, the viewer's cards are buttons."""
    speech, marks = looks.speech(view), looks.marks(view)
    played = _played_cards(view, looks)
    places = []
    for step, position in enumerate(POSITIONS[view.players]):
        seat = ((view.seat or 0) + step) % view.players
        known = _known_cards(view, looks, seat) if hands is None else hands[seat]
        cards = sorted(known, key=looks.card_order)
        if legal is not None and seat == view.seat:
            face_up = [HeldCard(card, True, card in legal, questions.get(card)) for card in cards]
        else:
            face_up = [HeldCard(card) for card in cards]
        places.append(
            Place(
                seat=seat,
                side=seat % len(view.score),
                position=position,
                face_up=tuple(face_up),
                face_down=view.cards_left[seat] - len(known),
                played=tuple(played[seat]),
                speech=speech.get(seat),
                marks=tuple(text for owner, text in marks if owner == seat),
            )
        )
    return places


def words_since_last_card(view: View) -> list[tuple[int, str]]:
    """As (seat, word), in the order spoken."""
    start = len(view.actions)
    while start and view.actions[start - 1] not in DECK:
        start -= 1
    return list(zip(view.actors[start:], view.actions[start:], strict=True))


def _known_cards(view: View, looks: Looks, seat: int) -> Sequence[str]:
    if seat == view.seat:
        return view.cards
    if confided := looks.confided(view).get(seat):
        return confided
    shown = zip(view.open_cards, view.open_holders, strict=True)
    return [card for card, holder in shown if holder == seat]


def _played_cards(view: View, looks: Looks) -> list[list[PlayedCard]]:
    """By seat. A finished trick counts as the latest until the next is led."""
    by_seat: list[list[PlayedCard]] = [[] for _ in range(view.players)]
    is_over = False
    for contest, size in reversed(looks.contests(view)):
        plays, winners = contest.played, contest.trick_winners
        latest = (len(plays) - 1) // size
        for index, (seat, card) in enumerate(plays):
            trick = index // size
            if looks.keeps_tricks or trick == latest:
                won = trick < len(winners) and winners[trick] == seat
                by_seat[seat].append(PlayedCard(card, past=is_over or trick < latest, won=won))
        is_over = is_over or bool(plays)
    return by_seat
