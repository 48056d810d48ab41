"""Who sits where, and what lies in front of them."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from arena.games import View
from arena.games.cards import DECK_INDEX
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
    speech, played, own = looks.speech(view), _played_cards(view, looks), view.seat
    known = _known_cards(view, looks) if hands is None else dict(enumerate(hands))
    marks: dict[int, tuple[str, ...]] = {}
    for seat, text in looks.marks(view):
        marks[seat] = (*marks.get(seat, ()), text)
    places, players = [], view.players
    for step, position in enumerate(POSITIONS[players]):
        seat = ((own or 0) + step) % players
        face_up: Iterable[HeldCard] = ()
        if cards := known.get(seat, ()):
            cards = sorted(cards, key=looks.card_order)
            if legal is not None and seat == own:
                face_up = [HeldCard(c, True, c in legal, questions.get(c)) for c in cards]
            else:
                face_up = map(HeldCard, cards)
        places.append(
            Place(
                seat=seat,
                side=seat % len(view.score),
                position=position,
                face_up=tuple(face_up),
                face_down=view.cards_left[seat] - len(cards),
                played=played.get(seat, ()),
                speech=speech.get(seat),
                marks=marks.get(seat, ()),
            )
        )
    return places


def words_since_last_card(view: View) -> list[tuple[int, str]]:
    """As (seat, word), in the order spoken."""
    start = len(view.actions)
    while start and view.actions[start - 1] not in DECK_INDEX:
        start -= 1
    return list(zip(view.actors[start:], view.actions[start:], strict=True))


def _known_cards(view: View, looks: Looks) -> dict[int, Sequence[str]]:
    """By seat."""
    known: dict[int, Sequence[str]] = {}
    for index, holder in enumerate(view.open_holders):
        known[holder] = (*known.get(holder, ()), view.open_cards[index])
    for seat, cards in looks.confided(view).items():
        if cards:
            known[seat] = cards
    if view.seat is not None:
        known[view.seat] = view.cards
    return known


def _played_cards(view: View, looks: Looks) -> dict[int, tuple[PlayedCard, ...]]:
    """By seat. A finished trick counts as the latest until the next is led."""
    by_seat: dict[int, tuple[PlayedCard, ...]] = {}
    is_over = False
    for contest, size in reversed(looks.contests(view)):
        plays, winners = contest.played, contest.trick_winners
        latest = (len(plays) - 1) // size
        for index in range(0 if looks.keeps_tricks else max(latest, 0) * size, len(plays)):
            (seat, card), trick = plays[index], index // size
            won = trick < len(winners) and winners[trick] == seat
            played = PlayedCard(card, is_over or trick < latest, won)
            by_seat[seat] = (*by_seat.get(seat, ()), played)
        is_over = is_over or bool(plays)
    return by_seat
